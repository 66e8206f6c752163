const table = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`key${n}`, n]));
const keys = Object.keys(table);
exports.slow = () => Object.keys(table).length; // culprit
exports.fixed = () => keys.length;
