const jobs = Array.from({ length: 30_000 }, (_, n) => n);
exports.slow = () => {
  const queue = jobs.slice();
  let sum = 0;
  for (let n = 0; n < 3000; n++) sum += queue.shift(); // culprit
  return sum;
};
exports.fixed = () => {
  const queue = jobs.slice();
  let sum = 0;
  for (let head = 0; head < 3000; head++) sum += queue[head];
  return sum;
};
