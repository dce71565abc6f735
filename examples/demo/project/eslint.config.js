import js from "@eslint/js";
import ts from "typescript-eslint";

export default [{ ignores: ["coverage"] }, js.configs.recommended, ...ts.configs.recommended];
