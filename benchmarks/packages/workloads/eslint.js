// Lints a library's sources with the recommended rules and a few more.
const js = require('@eslint/js');
const { Linter } = require('eslint');
const { sources } = require('../inputs.js');
const { run } = require('../run.js');

const files = sources();
const linter = new Linter();
const config = [
  js.configs.recommended,
  { languageOptions: { sourceType: 'commonjs' }, rules: { eqeqeq: 'error', 'no-shadow': 'warn', 'prefer-const': 'warn' } },
];

run(7, () => files.map((text) => linter.verify(text, config)));
