// Spends time in each tier, in builtins, regular expressions, callbacks and the collector.
const { statSync } = require('node:fs');

function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function size(item) {
  return item.size;
}

function churn(make) {
  let total = 0;
  for (let i = 0; i < 10_000; i++) {
    total += size(make(i)) + JSON.stringify({ i }).length + Number(/a+b\d/.test(`aaab${i}`));
    if (i % 20 === 0) statSync('.');
  }
  return total;
}

const steps = [
  () => fib(32),
  // Called this seldom, `map` stays a builtin, and is sure to be sampled.
  () => Array(30).fill(Array(1e5).fill(1)).map((ones) => ones.map(Math.abs).length),
  () => churn((i) => ({ size: i })),
  () => churn((i) => ({ [`key${i % 9}`]: i, size: i / 2 })),
];
for (const step of steps) {
  Date.now();
  step();
}
Date.now();
