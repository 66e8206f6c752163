// Formats a library's sources.
const prettier = require('prettier');
const { sources } = require('../inputs.js');
const { run } = require('../run.js');

const files = sources();

run(8, () => Promise.all(files.map((text) => prettier.format(text, { parser: 'babel' }))));
