// Reads an export of orders into objects.
const { parse } = require('csv-parse/sync');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const rows = orders(500).flatMap(({ id, placed, customer, items }) =>
  items.map((item) => [id, placed, customer.name, `"${item.title.replaceAll('"', '""')}"`, item.quantity, item.price].join()),
);
const text = ['id,placed,customer,title,quantity,price', ...rows].join('\n');

run(260, () => parse(text, { columns: true, skip_empty_lines: true }));
