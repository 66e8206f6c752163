const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

const names = ['left', 'right', 'body', 'test', 'value', 'name', 'label', 'params'];
const uniform = new Function(`return { ${names.map((name) => `${name}: null,`).join('')} size: 1 }`);
const build = names.map((name, n) => new Function(`return { ${names.slice(0, n % 3).map((it) => `${it}${n}: 0,`).join('')} ${name}: 1, size: 1 }`));
const nodes = Array.from({ length: 400 }, (_, n) => (fixed ? uniform() : build[n % 8]()));

function total() {
  let sum = 0;
  for (const node of nodes) sum += node.size; // site
  return sum;
}
work(total);
