import { afterAll } from "vitest";
import { removeSharedFolders } from "./repo.ts";

afterAll(removeSharedFolders);
