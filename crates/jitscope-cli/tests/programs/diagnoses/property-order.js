const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

const builders = [
  (n) => ({ a: n, b: n, c: n }),
  (n) => ({ a: n, c: n, b: n }),
  (n) => ({ b: n, a: n, c: n }),
  (n) => ({ b: n, c: n, a: n }),
  (n) => ({ c: n, a: n, b: n }),
  (n) => ({ c: n, b: n, a: n }),
];
const objects = Array.from({ length: 600 }, (_, n) => builders[fixed ? 0 : n % 6](n));

function total() {
  let sum = 0;
  for (let i = 0; i < objects.length; i++) sum += objects[i].a; // site
  return sum;
}
work(total);
