const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

const stacks = [[], [{ depth: 1 }], [{ depth: 1 }, { depth: 2 }]];

function top(stack) {
  if (fixed && stack.length === 0) return undefined;
  return stack[stack.length - 1]; // site
}
work(() => {
  let found = 0;
  for (let i = 0; i < 300; i++) if (top(stacks[i % 3])) found++;
  return found;
});
