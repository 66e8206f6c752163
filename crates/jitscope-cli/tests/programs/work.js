// Repeats `step` for a fixed CPU time, so that any machine takes enough samples.
module.exports = function work(step, milliseconds = 400) {
  const start = process.cpuUsage();
  let result;
  do {
    for (let i = 0; i < 200; i++) result = step(i);
  } while (process.cpuUsage(start).user < milliseconds * 1000);
  return result;
};
