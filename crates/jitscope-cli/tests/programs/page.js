// A little of all that the page shows, with names that would be markup: </script><b id="injected">
const { Worker, isMainThread } = require('node:worker_threads');
const work = require('./work.js');

const MARKUP = '</script><img id="injected" src=x onerror=alert(1)>; x';
const items = [ // built
  { size: 1, a: 1, b: 1 },
  { size: 2, b: 1, a: 1 },
  { a: 1, size: 3, b: 1 },
  { a: 1, b: 1, size: 4 },
  { b: 1, size: 5, a: 1 },
  { b: 1, a: 1, size: 6, [MARKUP]: 1 },
];

function weigh() {
  let sum = 0;
  for (let i = 0; i < 600; i++) sum += /* 😀 */ items[i % 6].size; // site
  return sum;
}

function twice(value) {
  return value * 2; // deopt
}

const named = {
  [MARKUP]() {
    let hash = 0;
    for (let i = 0; i < 5000; i++) hash = (hash * 31 + i) | 0;
    return hash;
  },
  '<b id="injected">;'() {
    return named[MARKUP]();
  },
};

if (isMainThread) {
  new Function('f', '%PrepareFunctionForOptimization(f); f(1); %OptimizeFunctionOnNextCall(f); f(1); f(0.5);')(twice);
  work(weigh, 400);
  work(named['<b id="injected">;'], 200);
  new Worker(__filename);
} else {
  work(named[MARKUP], 100);
}
