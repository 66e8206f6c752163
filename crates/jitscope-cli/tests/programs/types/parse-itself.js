// Run by profile.js after acorn.js: a real library at work.
/* global acorn */
for (const file of [...process.argv.slice(2), ...process.env.MORE_SOURCES.split(':')]) {
  const source = require('node:fs').readFileSync(file, 'utf8');
  const sourceType = file.endsWith('.mjs') ? 'module' : 'script';
  acorn.parse(source, { ecmaVersion: 'latest', sourceType, locations: true, onComment: [] });
  Array.from(acorn.tokenizer(source.slice(0, 400).replace(/\/\*[^]*/, ''), { ecmaVersion: 'latest' }));
}
for (const broken of ['let let', '({a = 1})', '/(?<a>.)\\k<b>/u', 'class A { #a; #a }', '`${']) {
  try {
    acorn.parse(broken, { ecmaVersion: 'latest' });
  } catch {
    // The paths that report errors have types too.
  }
}
