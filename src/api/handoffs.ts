export type PendingHandoffs = never;
