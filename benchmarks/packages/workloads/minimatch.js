// Matches a package's files against globs, one by one and as a list.
const fs = require('node:fs');
const { minimatch } = require('minimatch');
const { installedPath } = require('../inputs.js');
const { run } = require('../run.js');

const files = fs.readdirSync(installedPath('eslint/lib'), { recursive: true }).sort();
const globs = ['**/*.js', 'rules/no-*.js', '**/*.{json,d.ts}', '**/utils/**', '!(rules)/**/index.js', 'config/*'];

run(310, () => [
  files.map((file) => globs.some((glob) => minimatch(file, glob))),
  globs.map((glob) => minimatch.match(files, glob)),
]);
