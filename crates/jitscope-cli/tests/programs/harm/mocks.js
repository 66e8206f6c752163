// Mocks every built-in function, does all that jitscope takes part in, and lists the mocks that jitscope called.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const vm = require('node:vm');
const threads = require('node:worker_threads');

const { apply, ownKeys, getOwnPropertyDescriptor } = Reflect;
const calls = Object.create(null);
const iterator = Object.getPrototypeOf([].values());
const holders = { fs, JSON, Object, Reflect, Array, Atomics, Buffer, iterator, path: require('node:path'), url: require('node:url') };
for (const type of [Array, String, RegExp, Function, Map, WeakMap, Set, TextDecoder]) holders[`${type.name}.prototype`] = type.prototype;

const isFromJitscope = () => /jitscope-.*\.cjs/.test(new Error().stack.split('\n')[3]);
let isCounting = false;
for (const [name, holder] of Object.entries(holders)) {
  for (const key of ownKeys(holder)) {
    const { value, writable } = getOwnPropertyDescriptor(holder, key);
    if (typeof value !== 'function' || !writable || key === 'constructor' || /^[A-Z]/.test(String(key))) continue;
    const label = `${name}.${String(key)}`;
    holder[key] = function (...given) {
      if (isCounting) {
        isCounting = false;
        if (isFromJitscope()) calls[label] = (calls[label] ?? 0) + 1;
        isCounting = true;
      }
      return apply(value, this, given);
    };
  }
}

isCounting = true;
childProcess.execFileSync(process.execPath, ['-e', '0']);
childProcess.execSync('true');
childProcess.spawn(process.execPath, ['-v']);
new threads.Worker('', { eval: true, execArgv: [] });
require('./deopt.js');
vm.runInNewContext('((a) => a)({ key: ["\\ud800"] })', {}, { filename: __filename });
isCounting = false;
console.log(calls);
