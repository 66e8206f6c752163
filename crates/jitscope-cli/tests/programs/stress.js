// All that could upset a sampler at once. Run with --expose-gc.
const { once } = require('node:events');
const { Worker, isMainThread } = require('node:worker_threads');

// (func (export "spin") (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
const wasm = Buffer.from('0061736d0100000001050160017f0003020100070801047370696e00000a10010e000340200041016b22000d000b0b', 'hex');
const { spin } = new WebAssembly.Instance(new WebAssembly.Module(wasm)).exports;

function overflow(depth) {
  try {
    return overflow(depth + 1);
  } catch {
    return depth;
  }
}

function churn(round) {
  spin(3_000_000);
  overflow(0);
  const fresh = new Function('o', `let n = 0; for (let i = 0; i < 1e5; i++) n += o.k${round}; return n;`);
  fresh({ [`k${round}`]: 1 });
  /(a+)+b/.test('a'.repeat(16));
  [...Array(2000).keys()].sort((a, b) => (a % 7) - (b % 7));
  globalThis.gc?.();
}

async function main() {
  for (let round = 0; round < 6; round++) {
    const workers = [new Worker(__filename), new Worker(__filename)];
    const ends = workers.map((worker) => once(worker, 'exit'));
    churn(round);
    setTimeout(() => workers[0].terminate(), 30 * round);
    await Promise.all(ends);
  }
  console.log('survived');
}

if (isMainThread) main();
else for (let round = 0; round < 3; round++) churn(round);
