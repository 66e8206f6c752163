// A megamorphic site and a deopt, both inlined from another script, and a hot function.
const work = require('../work.js');
const { sizeOf, twice } = require('./inlined.js');

const things = Array.from({ length: 12 }, (_, n) => ({ [`tag${n}`]: true, size: n }));
const natives = new Function('f', '%PrepareFunctionForOptimization(f); for (let i = 0; i < 20; i++) f(i); %OptimizeFunctionOnNextCall(f); f(1);');

function measure(n) {
  return sizeOf(things[n % things.length]);
}

function double(n) {
  return twice(n) + 1; // call
}

function grind(seed) { // hot
  let state = seed;
  for (let i = 0; i < 20_000; i++) {
    state = (Math.imul(state, 1103515245) + 12345) >>> 1; // hottest
  }
  return state;
}

new Function('f', '%PrepareFunctionForOptimization(f)')(twice);
natives(double);
double('text');
natives(measure);
for (let i = 0; i < 300; i++) measure(i);
work(grind);
console.log('done');
