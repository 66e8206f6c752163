const cells = Array.from({ length: 2000 }, (_, n) => n);
const byName = Object.fromEntries(cells.map((n) => [`row ${n >> 5}, column ${n & 31}`, n]));
const byNumber = new Map(cells.map((n) => [n, n]));
exports.slow = () => cells.map((n) => byName[`row ${n >> 5}, column ${n & 31}`]); // culprit
exports.fixed = () => cells.map((n) => byNumber.get(((n >> 5) << 5) | (n & 31)));
