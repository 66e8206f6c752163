// Parses a library's sources.
const acorn = require('acorn');
const { sources } = require('../inputs.js');
const { run } = require('../run.js');

const files = sources();

run(220, () => files.map((text) => acorn.parse(text, { ecmaVersion: 2022, locations: true })));
