const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

function define() {
  return class Point {
    constructor(x) {
      this.x = x;
    }
  };
}
const Shared = define();
const points = Array.from({ length: 600 }, (_, n) => new (fixed ? Shared : define())(n));

function total() {
  let sum = 0;
  for (let i = 0; i < points.length; i++) sum += points[i].x; // site
  return sum;
}
work(total);
