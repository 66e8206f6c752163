// Logs orders as JSON lines to a stream, with the debug level turned off.
const { once } = require('node:events');
const { Writable } = require('node:stream');
const { createLogger, format, transports } = require('winston');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(1000);

run(65, async () => {
  const lines = [];
  const stream = new Writable({
    decodeStrings: false,
    write(line, _, done) {
      lines.push(line);
      done();
    },
  });
  const logger = createLogger({
    format: format.combine(format.errors(), format.json()),
    defaultMeta: { service: 'shop' },
    transports: [new transports.Stream({ stream })],
  });
  for (const { id, status, customer, items } of records) {
    logger.debug('order read', { id });
    logger.info('order placed', { id, status, customer, items: items.length });
  }
  await once(logger.end(), 'finish');
  return lines;
});
