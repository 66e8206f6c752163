const assert = require('node:assert');

const check = assert;
function attempt(step) {
  try {
    step();
  } catch (error) {
    console.log(error.name);
  }
}

attempt(() => assert.ok([0].some((n) => n > 1)));
attempt(() => assert([0].some(function (n) { return n > 1 })));
attempt(() => check([0].some((n) => n > 1)));
