// Starts Node in every way there is. Each child spins in a function named for its way.
const { exec, execFileSync, execSync, fork, spawn, spawnSync } = require('node:child_process');
const cluster = require('node:cluster');
const { once } = require('node:events');
const { Worker } = require('node:worker_threads');

const child = require.resolve('./child.js');
const node = process.execPath;

async function main() {
  await once(new Worker(child, { argv: ['worker'] }), 'exit');
  await once(new Worker(child, { argv: ['bareWorker'], env: {}, execArgv: [] }), 'exit');
  await once(new Worker(child, { argv: ['sameFlagsWorker'], env: {}, execArgv: process.execArgv }), 'exit');
  await once(fork(child, ['fork']), 'exit');
  cluster.setupPrimary({ exec: child, args: ['cluster'] });
  await once(cluster.fork(), 'exit');
  await once(spawn('node', [child, 'spawn'], { stdio: 'inherit' }), 'exit');
  await once(spawn(node, [child, 'execPath'], { stdio: 'inherit', env: {} }), 'exit');
  await once(exec(`"${node}" "${child}" exec`), 'exit');
  spawnSync(node, [child, 'spawnSync']);
  execFileSync(node, [child, 'execFileSync']);
  execSync(`node "${child}" execSync`);
}

main();
