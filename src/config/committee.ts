import { z } from "zod";

export const committeeSchema = z.strictObject({});

export type CommitteeSettings = z.infer<typeof committeeSchema>;
