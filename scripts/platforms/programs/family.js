// Starts a Node in each of the usual ways. Each spends its time in a function that is named after the way.
const { execSync, fork, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const { Worker, isMainThread, workerData } = require('node:worker_threads');
const work = require('./work.js');

const way = isMainThread ? process.argv[2] : workerData;

async function startAll() {
  const forked = fork(__filename, ['forked']);
  const [[pid]] = await Promise.all([once(forked, 'message'), once(forked, 'exit')]);
  if (pid !== forked.pid) throw new Error(`the child is ${pid}, not ${forked.pid}`);
  spawnSync(process.execPath, [__filename, 'byExecPath'], { stdio: 'inherit' });
  spawnSync('node', [__filename, 'byName'], { stdio: 'inherit' });
  execSync('node family.js byShell', { stdio: 'inherit' });
  await once(new Worker(__filename, { workerData: 'inWorker' }), 'exit');
}

if (way) {
  // Under Wine, asking for the CPU time would outweigh shorter steps.
  const named = new Function(`return function ${way}(n) { for (let i = 0; i < 30000; i++) n = Math.imul(n, 31) + i; return n; }`);
  work(named(), isMainThread ? 150 : 600);
  if (isMainThread) console.log(way, JSON.stringify(process.execArgv));
  if (way === 'forked') process.send?.(process.pid, () => process.disconnect());
  if (way === 'byNpm') process.exit(0);
} else {
  startAll();
}
