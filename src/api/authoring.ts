export type PendingAuthoring = never;
