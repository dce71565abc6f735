import { z } from "zod";

export const webhookSchema = z.strictObject({});
