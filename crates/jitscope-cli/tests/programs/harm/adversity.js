// Takes something away from jitscope, and then does all that made V8 or the preload open a file.
const { execFileSync, execSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { register } = require('node:module');
const { Worker } = require('node:worker_threads');
const deoptimise = require('./deopt.js');

const empty = (folder) => fs.readdirSync(folder).forEach((name) => fs.rmSync(`${folder}/${name}`, { recursive: true }));
const startWorker = (options) => once(new Worker('for (let i = 0; i < 1e6; i++);', { eval: true, ...options }), 'exit');

const hardships = {
  descriptors() {
    const held = [];
    try {
      for (;;) held.push(fs.openSync(__filename));
    } catch (error) {
      console.log(error.code);
    }
    deoptimise();
    held.forEach((descriptor) => fs.closeSync(descriptor));
  },
  privileges() {
    const starting = startWorker();
    process.chdir('/');
    process.setgid(65534);
    process.setuid(65534);
    return starting;
  },
  recording: () => fs.rmSync('recording', { recursive: true, force: true }),
  cache: () => empty(process.env.XDG_CACHE_HOME),
  temporary: () => empty(process.env.TMPDIR),
};

async function main() {
  console.log('started');
  for (const name of process.argv.slice(2)) await hardships[name]();
  deoptimise();
  console.log(await startWorker(), await startWorker({ execArgv: [], env: {} }));
  register('data:text/javascript,');
  console.log((await import('data:text/javascript,export default 1')).default);
  for (const start of [() => execFileSync(process.execPath, ['-p', '2']), () => execSync('node -p 3'), () => execFileSync('missing')]) {
    try {
      console.log(`${start()}`);
    } catch (error) {
      console.log(error.code ?? error.status);
    }
  }
}

main();
