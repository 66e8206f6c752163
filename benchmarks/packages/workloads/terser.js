// Minifies a library's sources.
const { minify } = require('terser');
const { sources } = require('../inputs.js');
const { run } = require('../run.js');

const files = sources();

run(10, () => Promise.all(files.map(async (text) => (await minify(text, { toplevel: true })).code)));
