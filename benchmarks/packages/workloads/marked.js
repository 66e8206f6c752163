// Renders READMEs.
const { marked } = require('marked');
const { readmes } = require('../inputs.js');
const { run } = require('../run.js');

const documents = readmes();

run(56, () => documents.map((text) => marked.parse(text)));
