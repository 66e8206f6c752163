// Prints which of V8's traces a child's output holds. Their details differ from run to run.
const { execFileSync } = require('node:child_process');

const program = `require(${JSON.stringify(`${__dirname}/deopt.js`)})()`;
for (const flag of ['--trace-opt', '--trace_deopt']) {
  for (const args of [[flag, '-e', program], ['-e', `v8.setFlagsFromString('${flag}'); ${program}`]]) {
    const output = execFileSync(process.execPath, args, { encoding: 'utf8' });
    console.log(flag, /\[(completed (optimizing|compiling)|compiling method)/.test(output), output.includes('[bailout'));
  }
}
