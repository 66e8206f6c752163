// A server with four costly mistakes, and a client for it.
const http = require('node:http');

const catalogue = Array.from({ length: 1500 }, (_, id) => ({ id, price: id / 7, note: `a${' '.repeat(1200)}b`.slice(0, id ? 1 : undefined) }));
const lock = new Int32Array(new SharedArrayBuffer(4));

function respond(request, response) {
  const items = JSON.parse(JSON.stringify(catalogue)).slice(0, 30); // json-clone
  const prices = items.map(({ price }) => price.toLocaleString('de-DE', { style: 'currency', currency: 'EUR' })); // intl-formatter
  const note = items[0].note.replace(/\s+$/, ''); // regexp-backtracking
  Atomics.wait(lock, 0, 0, 3); // atomics-wait
  response.end(`${prices} ${note}`);
}

const server = http.createServer(respond).listen(0, '127.0.0.1', async () => {
  const options = { host: '127.0.0.1', port: server.address().port, agent: false };
  for (let count = 0; count < 100; count++) {
    await new Promise((done) => http.get(options, (response) => response.resume().on('end', done)));
  }
  server.close();
});
