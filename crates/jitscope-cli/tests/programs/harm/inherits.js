// Reads what a shell has opened for it, and says how it was started.
console.log(require('node:fs').readFileSync(7, 'utf8'), process.argv0, process.execArgv, process.env.NODE_OPTIONS);
