export interface Match {
  home: string;
  away: string;
  score: [home: number, away: number];
}

export function leagueTable(matches: Match[]): { team: string; points: number }[] {
  const totals = new Map<string, number>();
  const award = (team: string, lead: number) => totals.set(team, (totals.get(team) ?? 0) + pointsFor(lead));
  for (const { home, away, score } of matches) {
    award(home, score[0] - score[1]);
    award(away, score[1] - score[0]);
  }
  return [...totals].map(([team, points]) => ({ team, points })).sort((a, b) => b.points - a.points);
}

function pointsFor(lead: number): number {
  if (lead > 0) return 3;
  return lead === 0 ? 1 : 0;
}
