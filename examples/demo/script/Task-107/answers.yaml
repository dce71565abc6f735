design:
  title: Build a league table
  problem: Match results do not show who leads.
  solution: "`leagueTable` adds up each team's points and sorts by them."
  implementation: Add `src/league.ts`, a pure function.
  testing: Check the table after a win, a loss and a draw.
  acceptanceCriteria:
    - A win gives three points and a draw one
    - Teams are ordered by points
  dependencies: []
  complexity: low
  confidence: 0.95
summaries:
  - Add leagueTable and its test.
advice: Count both teams of each match.
feedback: Points and order are right.
