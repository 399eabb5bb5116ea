import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/dist/", "bin/", ".cache/", "yourcall.js", "server/internal/web/assets/built/"] },
  js.configs.recommended,
  {
    files: ["**/*.{js,mjs,jsx}"],
    languageOptions: {
      globals: { ...globals.browser, ...globals.node },
      parserOptions: { ecmaFeatures: { jsx: true } },
    },
    rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
  },
];
