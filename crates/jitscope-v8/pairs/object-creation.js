const base = { greet: () => 1 };
const shared = Object.create(null);
const kept = [];
function slow(n) {
  kept[n & 1] = Object.create(n & 1 ? base : null); // culprit
}
const fixed = (n) => (kept[n & 1] = n & 1 ? base : shared);
exports.slow = () => { for (let n = 0; n < 2e4; n++) slow(n); };
exports.fixed = () => { for (let n = 0; n < 2e4; n++) fixed(n); };
