// Looks for jitscope in errors, descriptors, constructors and the module cache.
const childProcess = require('node:child_process');
const { Worker, isMainThread } = require('node:worker_threads');

function attempt(step) {
  try {
    step();
  } catch (error) {
    console.log(error.stack, error.path, error.spawnargs, error.cmd);
  }
}

function main() {
  attempt(() => childProcess.execFileSync(process.execPath, ['-e', 'process.exit(3)']));
  attempt(() => childProcess.execSync(`"${process.execPath}" -e "process.exit(3)"`));
  attempt(() => childProcess.execFileSync(process.execPath, [], { cwd: '/missing' }));
  attempt(() => childProcess.spawn(process.execPath, 1));
  attempt(() => new Worker('relative.js'));
  attempt(() => new Worker(__filename, { execArgv: ['--unknown'] }));
  const child = childProcess.spawn(process.execPath, ['-e', '0']);
  console.log(child.spawnfile, child.spawnargs, `${childProcess.spawnSync}`.length, `${child.spawn}`.length);
  console.log(Object.keys(require.cache), Object.keys(process.env).includes('JITSCOPE_LAUNCH'));
  console.log(`${childProcess.execFileSync('env', { env: { ONLY: '1' } })}`);
  const worker = new Worker(__filename, { execArgv: ['--no-warnings'] });
  console.log(worker.constructor === Worker, Worker.prototype.constructor === Worker, Reflect.ownKeys(Worker.prototype));
  worker.on('message', console.log);
}

if (isMainThread) main();
else {
  const descriptors = `${childProcess.execFileSync('ls', ['/proc/self/fd'])}`;
  require('node:worker_threads').parentPort.postMessage([process.execArgv, Object.keys(require.cache), descriptors]);
}
