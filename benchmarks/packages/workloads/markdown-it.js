// Renders READMEs.
const MarkdownIt = require('markdown-it');
const { readmes } = require('../inputs.js');
const { run } = require('../run.js');

const documents = readmes();
const markdown = new MarkdownIt({ html: true, linkify: true });

run(41, () => documents.map((text) => markdown.render(text)));
