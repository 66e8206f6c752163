const scratch = new Array(4000).fill(0);
let latest;
function fresh(n) {
  latest = scratch.slice(); // culprit
  return (latest[n] = n);
}
const reused = (n) => (scratch[n] = n);
exports.slow = () => { let sum = 0; for (let n = 0; n < 2000; n++) sum += fresh(n); return sum; };
exports.fixed = () => { let sum = 0; for (let n = 0; n < 2000; n++) sum += reused(n); return sum; };
exports.patience = 5;
