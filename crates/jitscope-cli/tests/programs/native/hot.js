// The tests know this file's line numbers. Its offsets overlap those of the functions it inlines.
const { mix } = require('./inlined here.js');
function hot(rounds) {
  let sum = 0;
  // Were an inlined offset taken for one of this file's, it would most likely fall in here.
  // Were an inlined offset taken for one of this file's, it would most likely fall in here.
  for (let i = 0; i < rounds; i++) {
    sum = mix(sum, i);
  }
  return sum;
}

function driver(calls) {
  let sum = 0;
  for (let i = 0; i < calls; i++) sum ^= hot(10000);
  return sum;
}

// Optimising by request leaves nothing to timing.
const optimize = new Function(
  'f',
  '%PrepareFunctionForOptimization(f); f(500); %OptimizeFunctionOnNextCall(f); f(500);',
);
new Function('f', '%NeverOptimizeFunction(f)')(driver);
optimize(hot);
module.exports = driver;
if (require.main === module) driver(Number(process.argv[2] ?? 1));
