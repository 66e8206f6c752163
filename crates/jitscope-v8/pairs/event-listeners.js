const { EventEmitter } = require('node:events');

const clients = Array.from({ length: 2000 }, () => () => {});
exports.slow = () => {
  const emitter = new EventEmitter().setMaxListeners(0);
  for (const client of clients) emitter.on('news', client);
  for (const client of clients) emitter.off('news', client); // culprit
  return emitter.listenerCount('news');
};
exports.fixed = () => {
  const waiting = new Set();
  new EventEmitter().on('news', () => waiting.forEach((client) => client()));
  for (const client of clients) waiting.add(client);
  for (const client of clients) waiting.delete(client);
  return waiting.size;
};
