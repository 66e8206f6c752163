// `node parse.js acorn|typescript` parses TypeScript's compiler (6 MB) three times, and prints the
// seconds of CPU that this took.
const source = require('node:fs').readFileSync(require.resolve('typescript/lib/_tsc.js'), 'utf8');
const library = require(process.argv[2]);

const start = process.cpuUsage();
for (let round = 0; round < 3; round++) {
  if (library.createSourceFile) library.createSourceFile('tsc.js', source, library.ScriptTarget.Latest);
  else library.parse(source, { ecmaVersion: 'latest' });
}
const { user, system } = process.cpuUsage(start);
console.log((user + system) / 1e6);
