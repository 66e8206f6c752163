// The word in capitals is in every kind of literal, key and argument, and in no identifier.
const vm = require('node:vm');
const { Worker } = require('node:worker_threads');
const work = require('./work.js');

const pattern = /^SECRET-(\d+)-[a-z]+$/;
const seats = { 'SECRET@example.com': 1, 'SECRET_2': 2 };
const keys = Object.keys(seats);
const rows = [0, 1, 2, 3, 4, 5].map((n) => JSON.parse(`{"SECRET${n}": 1, "SECRET": 2, "visible": 3}`));
const Named = { ['SECRETClass']: class {} }['SECRETClass'];
const handlers = { 'SECRETMethod'() { return keys.length; } };
handlers['SECRETAssigned'] = function () { return rows.length; };
const made = new Function('return function SECRETMade(row) { return row.SECRET; }\n//# sourceURL=SECRET.js')();
const inContext = vm.runInThisContext('(row) => row.SECRET', { filename: 'SECRET-vm.js' });

function connect({ password = 'SECRET' } = {}, row = rows[0], named = null) {
  return password.length + row.visible + row['SECRET'] + Number(named !== null);
}

function everything() {
  let total = 0;
  for (let i = 0; i < 600; i++) {
    const row = rows[i % 6];
    total += pattern.test('SECRET-12-abc') + seats[keys[i & 1]] + connect(undefined, row, new Named());
    total += handlers['SECRETMethod']() + handlers['SECRETAssigned']() + made(row) + inContext(row);
  }
  return total;
}

console.time('SECRET span');
work(everything, 150);
console.timeEnd('SECRET span');
new Worker('"SECRET"', { eval: true, name: 'SECRET worker' });
import('data:text/javascript,"SECRET"');
