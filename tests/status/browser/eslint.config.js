import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({ property }));

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["assets/*.js"], rules: { "no-restricted-properties": ["error", ...markupSinks], "no-eval": "error" } },
  { files: ["*.js"], languageOptions: { globals: globals.node } },
];
