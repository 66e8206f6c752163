const { heap_size_limit: limit } = require('node:v8').getHeapStatistics();

console.log({
  isSmall: limit < 2 ** 29,
  isRestricted: process.permission !== undefined,
  variable: process.env.NODE_OPTIONS,
  // Only the preload can hide jitscope's flags.
  flags: process.permission ? undefined : process.execArgv,
  args: process.argv.slice(2),
});
