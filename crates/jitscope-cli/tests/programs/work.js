// Repeats `step` for a fixed CPU time, so that any machine takes enough samples.
module.exports = function work(step, milliseconds = 400) {
  const start = process.cpuUsage();
  let result;
  let steps = 0;
  do {
    for (let i = 0; i < 200; i++) result = step(i);
    steps += 200;
  } while (process.cpuUsage(start).user < milliseconds * 1000);
  // The benchmark of the diagnoses compares these.
  if (process.env.PRINT_STEPS) console.log(steps / process.cpuUsage(start).user);
  return result;
};
