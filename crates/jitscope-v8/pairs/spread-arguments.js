const numbers = Array.from({ length: 5000 }, (_, n) => n + 0.5);
const first = (list) => list[0];
function firstOf(value) {
  return value;
}
const takers = [firstOf, (value) => value];
exports.slow = () => { let sum = 0; for (let n = 0; n < 100; n++) sum += takers[n & 1](...numbers); return sum; }; // culprit
exports.fixed = () => { let sum = 0; for (let n = 0; n < 100; n++) sum += first(numbers); return sum; };
