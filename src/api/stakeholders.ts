export type PendingStakeholders = never;
