// `node parse.js acorn|typescript FILE` parses TypeScript's compiler (6 MB) three times, and writes
// the seconds of CPU that this took to FILE.
const fs = require('node:fs');

const source = fs.readFileSync(require.resolve('typescript/lib/_tsc.js'), 'utf8');
const library = require(process.argv[2]);

const start = process.cpuUsage();
for (let round = 0; round < 3; round++) {
  if (library.createSourceFile) library.createSourceFile('tsc.js', source, library.ScriptTarget.Latest);
  else library.parse(source, { ecmaVersion: 'latest' });
}
const { user, system } = process.cpuUsage(start);
fs.writeFileSync(process.argv[3], String((user + system) / 1e6));
