const DAY_ZERO = Date.UTC(1899, 11, 30);
const DAY_MS = 24 * 60 * 60 * 1000;

export function serialToDate(serial: number): string {
  return new Date(DAY_ZERO + serial * DAY_MS).toISOString().slice(0, 10);
}
