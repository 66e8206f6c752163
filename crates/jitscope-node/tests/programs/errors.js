const assert = require('node:assert');
const { listen, takeFailures } = globalThis.addon;

assert.deepStrictEqual(takeFailures(), []);
assert.throws(() => listen(), /^Error: listen takes a string/);
assert.throws(() => listen('pref'), /^Error: no listener is called `pref`[^\n]*$/);
assert.throws(() => listen('vtune'), /^Error: vtune did not start: INTEL_JIT_PROFILER64 is not set/);
assert.deepStrictEqual(require('node:fs').readdirSync('.'), []);

// The test limits the size of files, so the dump fills up.
assert.throws(() => listen('jitdump=/no/such,jitdump'), /^Error: jitdump did not start: "\/no\/such"/);
assert.match(takeFailures().join('|'), /^jitdump failed: [^|]*jit-\d+\.dump[^|]*$/);
assert.deepStrictEqual(takeFailures(), []);
require('./hot.js')(1);
console.log('carried on');
