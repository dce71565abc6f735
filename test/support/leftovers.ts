import { afterAll } from "vitest";
import { removeFolders } from "./repo.ts";

afterAll(removeFolders);
