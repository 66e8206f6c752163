const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

class Path {
  factor() {
    return 3;
  }
}
const path = new Path();
const points = Array.from({ length: 100 }, (_, n) => [n + 0.5, n]);

function length() {
  let sum = 0;
  for (const [x, y] of points) sum += Math.sqrt(x * path.factor() + y);
  return sum;
}

// Each change to a prototype throws away the code that relied on it.
const plugins = new Map();
let calls = 0;
work(() => {
  if (++calls % 300 === 0) {
    if (fixed) plugins.set(`plugin${calls}`, () => {});
    else Path.prototype[`plugin${calls}`] = () => {}; // site
  }
  return length();
}, 800);
