# Spreadsheets count a 29 February 1900 that never was, so no single starting day passes both tests.
# The script tries three, and the run fails at its limit.
design:
  title: Convert spreadsheet dates
  problem: Spreadsheets store a date as a count of days.
  solution: "`serialToDate` adds that count to the day on which the count starts."
  implementation: Add `src/spreadsheet.ts`, a pure function.
  testing: Check the first day and a recent one.
  acceptanceCriteria:
    - Day 1 is 1900-01-01
    - Day 45292 is 2024-01-01
  dependencies: []
  complexity: low
  confidence: 0.6
summaries:
  - Add serialToDate and its tests.
  - Start the count a day earlier.
  - Start the count another day earlier.
advice: The dates are off by a day. Check where the count starts.
feedback: Both dates are right.
