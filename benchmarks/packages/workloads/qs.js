// Writes nested records as query strings and reads them back.
const qs = require('qs');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(200);

run(140, () =>
  records.map((record) => {
    const query = qs.stringify(record);
    return [query, qs.parse(query)];
  }),
);
