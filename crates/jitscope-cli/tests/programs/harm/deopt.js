// Has V8 optimise a new function, and then throw that code away.
let made = 0;

module.exports = function deoptimise() {
  const next = new Function('point', `return point.x + ${++made};`);
  const until = Date.now() + 60;
  const run = new Function('next', 'point', `for (let i = 0; i < 2e5; i++) next(point); // ${made}`);
  for (let round = 0; round < 5 || Date.now() < until; round++) run(next, { x: round });
  run(next, { y: 1, x: 0.5 });
};
