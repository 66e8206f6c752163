const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

const ways = [
  () => [1, 2, 3, 4],
  () => [1.5, 2, 3, 4],
  () => new Array(4).fill(1),
  () => Int32Array.of(1, 2, 3, 4),
  () => Float64Array.of(1, 2, 3, 4),
  () => Uint8Array.of(1, 2, 3, 4),
  () => Float32Array.of(1, 2, 3, 4),
];
const rows = Array.from({ length: 600 }, (_, n) => ways[fixed ? 4 : n % ways.length]());

function first(row) {
  return row[1]; // site
}
work(() => rows.reduce((sum, row) => sum + first(row), 0));
