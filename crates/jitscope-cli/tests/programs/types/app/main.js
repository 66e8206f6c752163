// Loads code in every way. Each file has a function that is named after the way.
const { execFileSync, fork } = require('node:child_process');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');

function commonJs(value) {
  return value;
}

async function main() {
  commonJs(1);
  await import('./cycle-a.mjs');
  await import('./imported.cjs');
  if (process.features.require_module) require('./required.mjs');
  if (process.features.typescript) await import('./typed.mts');
  const helper = `${__dirname}/helper.js`;
  await once(new Worker(helper), 'exit');
  await once(new Worker(helper, { env: {}, execArgv: [] }), 'exit');
  await once(new Worker(helper, { env: {} }), 'exit');
  await once(fork(helper), 'exit');
  execFileSync(process.execPath, [helper]);
  process.exit(0);
}
main();
