// Two megamorphic loads of the same objects. The first runs nine times as often.
const work = require('./work.js');

const items = Array.from({ length: 48 }, (_, n) => ({ [`tag${n}`]: true, x: n, y: n })); // built

function often() {
  let sum = 0;
  for (let i = 0; i < items.length; i++) sum += items[i].x; // often
  return sum;
}

function seldom() {
  let sum = 0;
  for (let i = 0; i < items.length; i++) sum += items[i].y; // seldom
  return sum;
}

function main() {
  let sum = 0;
  for (let i = 0; i < 9; i++) sum += often();
  return sum + seldom();
}

work(main, Number(process.argv[2] ?? 400));
