const shared = new Float64Array(64);
const fill = (vector, n) => (vector[n & 63] = n);
exports.slow = () => { let sum = 0; for (let n = 0; n < 2000; n++) sum += fill(new Float64Array(64), n); return sum; }; // culprit
exports.fixed = () => { let sum = 0; for (let n = 0; n < 2000; n++) sum += fill(shared, n); return sum; };
