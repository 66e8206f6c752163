const odd = { reason: 'odd' };
function halve(n) {
  if (n % 2) throw odd; // culprit
  return n / 2;
}
function slow(n) {
  try {
    return halve(n);
  } catch {
    return 0;
  }
}
const fixed = (n) => (n % 2 ? 0 : halve(n));
exports.slow = () => { let sum = 0; for (let n = 0; n < 1000; n++) sum += slow(n); return sum; };
exports.fixed = () => { let sum = 0; for (let n = 0; n < 1000; n++) sum += fixed(n); return sum; };
