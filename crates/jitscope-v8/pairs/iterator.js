const numbers = Array.from({ length: 10_000 }, (_, n) => n);
function* each(list) {
  for (let index = 0; index < list.length; index++) yield list[index];
}
exports.slow = () => { let sum = 0; for (const n of each(numbers)) sum += n; return sum; }; // culprit
exports.fixed = () => { let sum = 0; for (let index = 0; index < numbers.length; index++) sum += numbers[index]; return sum; };
