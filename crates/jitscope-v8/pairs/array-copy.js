const numbers = Array.from({ length: 2000 }, (_, n) => n);
const ends = (list, from = 0) => list[from] + list[list.length - 1];
exports.slow = () => numbers.map((n) => ends(numbers.slice(n))); // culprit
exports.fixed = () => numbers.map((n) => ends(numbers, n));
