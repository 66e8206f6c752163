const data = { price: 3, count: 4 };
// eslint-disable-next-line no-with -- This is the mistake.
function total() { with (data) return price * count; } // culprit
const price = 0, count = 0;
const repeat = (work) => {
  let sum = 0;
  for (let call = 0; call < 1000; call++) sum += work();
  return sum;
};
exports.slow = () => repeat(total);
exports.fixed = () => repeat(() => data.price * data.count);
