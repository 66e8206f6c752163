const scores = Array.from({ length: 2000 }, (_, n) => (n * 7919) % 2003);
exports.slow = () => [...scores].sort((a, b) => b - a)[0]; // culprit
exports.fixed = () => scores.reduce((best, score) => Math.max(best, score));
