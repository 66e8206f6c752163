// A server with a fast route, one that awaits, and three that stall, under load from a child.
// The argument names its framework.
const { fork } = require('node:child_process');
const { scryptSync } = require('node:crypto');
const http = require('node:http');
const { setTimeout: sleep } = require('node:timers/promises');

function spin(millis) {
  for (const start = process.cpuUsage(); process.cpuUsage(start).user < millis * 1000; ) for (let i = 0; i < 1e5; i++);
}
const handlers = {
  '/users/:id': () => 'someone',
  '/await': async () => (await sleep(60), 'later'),
  '/sign-in': function signIn() {
    return scryptSync('word', 'salt', 64, { N: 2 ** 16, maxmem: 2 ** 27 }).toString('hex'); // first step
  },
  '/report': async function report() {
    await sleep(5);
    spin(110);
    return 'done';
  },
  '/import': async function importAll() {
    await sleep(5);
    spin(110);
    await sleep(5);
    return 'done';
  },
};

async function listen(framework) {
  if (framework === 'fastify') {
    const app = require('fastify')();
    for (const [url, handler] of Object.entries(handlers)) app.route({ method: ['GET', 'POST'], url, handler });
    await app.listen({ port: 0, host: '127.0.0.1' });
    return app.server;
  }
  const express = require('express');
  const app = express().use(express.json());
  for (const [url, handler] of Object.entries(handlers)) app.all(url, async (_, response) => response.send(await handler()));
  return new Promise((resolve) => {
    const server = app.listen(0, '127.0.0.1', () => resolve(server));
  });
}

async function load(port) {
  const agent = new http.Agent({ keepAlive: true });
  const ask = (method, path) =>
    new Promise((resolve) => {
      const headers = method === 'POST' ? { 'content-type': 'application/json' } : {};
      const request = http.request({ port, host: '127.0.0.1', method, path, agent, headers }, (response) =>
        response.resume().on('end', resolve),
      );
      request.end(method === 'POST' ? '{}' : undefined);
    });
  let isDone = false;
  const repeat = async (path) => {
    for (let n = 1; !isDone; n++) await Promise.all([ask('GET', path(n)), sleep(20)]);
  };
  const others = [repeat((n) => `/users/${n}?token=secret`), repeat(() => '/await')];
  for (const request of ['POST /sign-in', 'GET /report', 'GET /import']) {
    await sleep(150);
    await ask(...request.split(' '));
  }
  await sleep(50);
  isDone = true;
  await Promise.all(others);
  agent.destroy();
}

if (process.send) load(Number(process.argv[2])).then(() => process.disconnect());
else listen(process.argv[2]).then((server) => fork(__filename, [server.address().port]).on('exit', () => server.close()));
