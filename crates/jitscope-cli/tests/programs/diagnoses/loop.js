const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

// Optimised code holds a shape only weakly, and is thrown away when the last such object dies.
const keptAlive = fixed ? make() : undefined;
function make() {
  const options = {};
  options.factor = 3;
  return options;
}

function scale(options) { // site
  let sum = 0;
  for (let i = 0; i < 300; i++) sum = (sum + i * options.factor) | 0;
  return sum;
}

function round() {
  const options = make();
  work(() => scale(options), 8);
}

for (let i = 0; i < 40; i++) {
  round();
  globalThis.gc();
}
module.exports = keptAlive;
