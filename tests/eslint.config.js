// For all JavaScript and TypeScript. Run from the repository's root.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build", "**/dist"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs}", "tests/bench/{features,gateway,vscode,web}"], languageOptions: { globals: globals.node } },
  { files: ["daemon/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["tests/{web,vscode,bench}/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["clients/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
