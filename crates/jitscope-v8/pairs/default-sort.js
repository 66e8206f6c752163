// These have the same order as text and as numbers.
const values = Array.from({ length: 20_000 }, (_, n) => 100_000.5 + ((n * 7919) % 20_011));
exports.slow = () => values.slice().sort(); // culprit
exports.fixed = () => values.slice().sort((a, b) => a - b);
