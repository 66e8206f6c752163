// Two workers in turn, one of which is terminated, and then the main thread.
const { once } = require('node:events');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');

async function main() {
  await once(new Worker(__filename), 'exit');
  const endless = new Worker(__filename, { workerData: 'endless' });
  await once(endless, 'message');
  await endless.terminate();
  require('./hot.js')(1);
  process.exit(0);
}

if (isMainThread) {
  main();
} else {
  require('./hot.js')(1);
  parentPort.postMessage('optimised');
  if (workerData) setInterval(() => {}, 1000);
}
