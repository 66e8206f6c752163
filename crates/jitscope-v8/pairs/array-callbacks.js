const numbers = Array.from({ length: 10_000 }, (_, n) => n);
const steps = [['map', (n) => n + 1], ['filter', (n) => n > 5], ['map', (n) => n * 2]];
exports.slow = () => steps.reduce((list, [method, step]) => list[method](step), numbers).length; // culprit
exports.fixed = () => {
  const result = [];
  for (const n of numbers) if (n + 1 > 5) result.push((n + 1) * 2);
  return result.length;
};
