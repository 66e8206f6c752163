// Runs first in a Node that got past the shim, because a script started it by its full path. No code
// of the program's has run yet, so the process can start again through the shim.
'use strict';

const { readFileSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { loadAddon } = require('./jitscope-addon.cjs');
const { messageOf } = require('./jitscope-captured.cjs');

/** Node has already acted on these in a way that cannot be done twice: a port, a title or a pipe. */
const ACTED_ON = /^--(inspect|title)|\/dev\/(fd\/|stdin)/;

/** @param {string} session The session's folder. Once the run has ended, it has no settings. */
function follow(session) {
  const { electron, deno, bun, pkg } = process.versions;
  // These read NODE_OPTIONS too, but take none of Node's other arguments.
  if (electron || deno || bun || pkg || isSingleExecutable()) return;
  if (!isMainThread) return void require('./jitscope-preload.cjs');
  /** @type {import('./jitscope-preload.cjs').Settings} */
  const settings = JSON.parse(readFileSync(`${session}/session.json`, 'utf8'));
  try {
    const option = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? '').split(' ')].find((it) => ACTED_ON.test(it));
    if (option) throw new Error(`it has ${option}`);
    if (process.platform === 'win32' && process.send) throw new Error('it has a channel to its parent');
    loadAddon(settings.assets.addon).restart(settings.program, `--jitscope-session=${session}`, process.execPath);
  } catch (error) {
    require('./jitscope-preload.cjs').startWithoutFlags(settings, messageOf(error));
  }
}

function isSingleExecutable() {
  try {
    return require('node:sea').isSea();
  } catch {
    // Older versions have no such module. A single executable is its own first argument.
    return process.argv[1] === process.execPath;
  }
}

module.exports = { follow };
