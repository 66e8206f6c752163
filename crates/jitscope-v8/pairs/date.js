const stamps = Array.from({ length: 500 }, (_, n) => new Date(n * 1e9).toISOString());
const times = stamps.map(Date.parse);
exports.slow = () => stamps.filter((stamp) => new Date(stamp).getTime() > 1e11).length; // culprit
exports.fixed = () => times.filter((time) => time > 1e11).length;
