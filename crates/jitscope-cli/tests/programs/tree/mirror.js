// Prints what a program can see of how it was started.
const { spawnSync } = require('node:child_process');

const input = require('node:fs').readFileSync(0, 'utf8');
const child = spawnSync(process.execPath, ['-p', 'JSON.stringify([process.execArgv, process.argv0])']);
const { argv, argv0, execArgv, execPath } = process;
const listeners = ['exit', 'SIGINT', 'SIGTERM'].map((name) => process.listenerCount(name));
console.log(JSON.stringify({ input, argv, argv0, execArgv, execPath, listeners, child: `${child.stdout}` }));
console.error('to standard error');
process.exitCode = 7;
