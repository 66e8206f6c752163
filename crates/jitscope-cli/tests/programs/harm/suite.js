const { test } = require('node:test');

test('a worker can be given the flags of its process', () => {
  console.log(process.execArgv.filter((flag) => /jitscope|\/proc|--log/.test(flag)));
  require('./deopt.js')();
});
