export type PendingPilot = never;
