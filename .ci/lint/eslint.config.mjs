import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "script" },
    // The scripts share one scope, which only the type checker sees whole.
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }], eqeqeq: "error", "prefer-const": "error" },
  },
];
