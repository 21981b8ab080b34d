import js from "@eslint/js";
import globals from "globals";

// Text from a model must never reach anything that parses markup or code.
const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write", "srcdoc", "createContextualFragment"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property }))],
      "no-shadow": "error",
      "prefer-const": "error",
    },
  },
  { files: ["tests/*.js"], languageOptions: { globals: globals.node } },
];
