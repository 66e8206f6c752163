// A process with three busy workers, and a child process. Each thread does the same work.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { Worker, isMainThread } = require('node:worker_threads');

if (isMainThread && process.argv[2] !== 'child') {
  for (let i = 0; i < 3; i++) new Worker(__filename);
  execFileSync(process.execPath, [__filename, 'child']);
}

// V8's log sees each function being made, between two of Node's trace events.
for (let i = 0; i < 10; i++) {
  fs.accessSync('.');
  eval(`(function marker${i}() {})`)();
  fs.accessSync('.');
}

const shapes = ['a', 'b', 'c', 'd', 'e', 'f'].map((key) => ({ [key]: 0, size: 1 }));
function churn(i) {
  return new Array(100).fill(shapes[i % 6].size); // megamorphic
}
// A count, since the threads of a process share its CPU time and each must be sampled.
for (let i = 0; i < 3e5; i++) churn(i);

function double(value) {
  return value + value;
}
require('node:v8').setFlagsFromString('--allow-natives-syntax');
eval('%PrepareFunctionForOptimization(double); double(1); %OptimizeFunctionOnNextCall(double); double(2)');
double('text');

console.count('a "quoted" \\');
