// A loaded server with a worker. It is its own client, on loopback, and runs until its input closes.
const { Agent, createServer, get } = require('node:http');
const { Worker, isMainThread } = require('node:worker_threads');

const items = Array.from({ length: 64 }, (_, n) => ({ [`tag${n}`]: true, price: n, tax: n }));
const keys = ['price', 'tax'];

function total() {
  let sum = 0;
  // The site must outweigh the loop on any CPU. So its key varies, and no `%` becomes a division.
  for (let i = 0; i < 48_000; i++) sum += items[i & 63][keys[i & 1]]; // site
  return sum;
}

if (isMainThread) {
  const [expected, agent] = [`${total()}`, new Agent({ keepAlive: true })];
  let answers = 0;
  const server = createServer((_, response) => response.end(`${total()}`));
  const ask = () =>
    get({ host: '127.0.0.1', port: server.address().port, agent }, (response) => {
      response.on('data', (body) => `${body}` === expected || process.exit(3));
      response.on('end', ask);
      if (++answers === 100) console.log('ready');
    });
  new Worker(__filename).on('online', () => server.listen(0, '127.0.0.1', ask));
  process.stdin.on('end', () => process.exit(0)).resume();
} else {
  setInterval(function inWorker() {
    total();
    total();
  }, 1);
}
