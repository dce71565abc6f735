import { z } from "zod";

export const reviewsSchema = z.strictObject({});

export type ReviewsSettings = z.infer<typeof reviewsSchema>;
