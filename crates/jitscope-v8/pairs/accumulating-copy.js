const numbers = Array.from({ length: 2000 }, (_, n) => n);
exports.slow = () => numbers.reduce((all, n) => [...all, n * 2], []); // culprit
exports.fixed = () => numbers.reduce((all, n) => (all.push(n * 2), all), []);
