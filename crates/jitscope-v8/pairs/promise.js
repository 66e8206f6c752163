const slow = async (n) => n * 2;
const fixed = (n) => n * 2;
exports.slow = async () => { let sum = 0; for (let n = 0; n < 5000; n++) sum += await slow(n); return sum; }; // culprit
exports.fixed = async () => { let sum = 0; for (let n = 0; n < 5000; n++) sum += fixed(n); return sum; };
