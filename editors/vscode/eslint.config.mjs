import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["src/*.ts"] })),
  { files: ["src/*.ts"], languageOptions: { parserOptions: { projectService: true } } },
  {
    files: ["stage.mjs", "test/*.mjs"],
    languageOptions: { globals: { process: "readonly", fetch: "readonly" } },
  },
];
