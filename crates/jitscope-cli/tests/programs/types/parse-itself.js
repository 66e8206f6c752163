// Run by profile.js after acorn.js: a real library at work.
/* global acorn */
const [tool, library] = process.argv.slice(1);
const beside = (name) => tool.replace(/profile\.js$/, name);
for (const file of [library, library.replace(/js$/, 'mjs'), ...['constructs.js', 'behaviour.js', 'packages.js'].map(beside)]) {
  const source = require('node:fs').readFileSync(file, 'utf8');
  const sourceType = file.endsWith('.mjs') ? 'module' : 'script';
  acorn.parse(source, { ecmaVersion: 'latest', sourceType, locations: true, onComment: [] });
  Array.from(acorn.tokenizer(source, { ecmaVersion: 'latest' }));
}
for (const broken of ['let let', '({a = 1})', '/(?<a>.)\\k<b>/u', 'class A { #a; #a }', '`${']) {
  try {
    acorn.parse(broken, { ecmaVersion: 'latest' });
  } catch {
    // The paths that report errors have types too.
  }
}
