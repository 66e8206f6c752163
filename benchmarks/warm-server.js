// Runs the Express workload until it is warm, and prints the CPU seconds of as much work again.
require('./packages/run.js').run = async (rounds, round) => {
  const work = async () => {
    for (let i = 0; i < 2 * rounds; i++) await round();
  };
  await work();
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  console.log((user + system) / 1e6);
};
require('./packages/workloads/express.js');
