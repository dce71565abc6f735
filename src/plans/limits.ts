export const MAX_PLAN_BYTES = 16 * 1024 * 1024;
export const MAX_TASKS = 50_000;
export const MAX_DEPENDENCIES = 1_000_000;
export const MAX_ID_LENGTH = 100;
