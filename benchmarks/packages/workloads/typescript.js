// Type-checks and compiles a library's sources.
const ts = require('typescript');
const { installedPath } = require('../inputs.js');
const { run } = require('../run.js');

const files = ['application', 'request', 'response'].map((name) => installedPath(`express/lib/${name}.js`));
const options = {
  allowJs: true,
  checkJs: true,
  lib: ['lib.es2020.d.ts'],
  module: ts.ModuleKind.CommonJS,
  outDir: 'out',
  skipLibCheck: true,
  target: ts.ScriptTarget.ES2020,
  types: [],
};

run(2, () => {
  const program = ts.createProgram(files, options);
  const output = ts.getPreEmitDiagnostics(program).map(({ code, start }) => `${code} at ${start}`);
  program.emit(undefined, (_, text) => output.push(text));
  return output;
});
