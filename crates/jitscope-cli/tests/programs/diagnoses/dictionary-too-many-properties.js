const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

function build(n) {
  const record = { id: n, extras: new Map() };
  for (let i = 0; i < 40; i++) {
    if (fixed) record.extras.set(`field${i}`, i);
    else record[`field${i}`] = i;
  }
  return record;
}
const records = Array.from({ length: 600 }, (_, n) => build(n));

function total() {
  let sum = 0;
  for (let i = 0; i < records.length; i++) sum += records[i].id; // site
  return sum;
}
work(total);
