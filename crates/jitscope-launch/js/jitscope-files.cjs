// V8 opens files while the program runs: a log for each worker, and on older versions a file of code
// traces at each deopt. If it cannot, it writes the log to standard output, or aborts.
'use strict';

const { closeSync, openSync, unlinkSync } = require('node:fs');
const { isMainThread, threadId } = require('node:worker_threads');
const { exec, messageOf } = require('./jitscope-captured.cjs');
const { GAP_PREFIX } = require('./jitscope-notes.cjs');

const { apply } = Reflect;
/** A worker's event loop takes a few descriptors before V8 opens its log. */
const SPARE_DESCRIPTORS = 12;
const DEOPT_TRACE_FLAG = /--(no)?[-_]?trace[-_]deopt\b/;

/**
 * Sees to it that V8 never meets such a failure.
 * @param {import('./jitscope-addon.cjs').Addon | undefined} addon
 * @param {import('./jitscope-preload.cjs').Context} context
 * @param {import('./jitscope-notes.cjs').Note} note
 * @returns {() => void} To be called before each worker starts.
 */
function guardFiles(addon, context, note) {
  const { settings, codeTraces, stopFlags = '' } = context.launch;
  if (isMainThread && addon) {
    try {
      const unlogged = `${GAP_PREFIX}a worker was not recorded, since its log could not be opened`;
      addon.guardFiles(settings.recording, codeTraces ?? '', context.notes, unlogged);
      context.hasGuardedFiles = true;
    } catch (error) {
      note(`The addon cannot open V8's files for it: ${messageOf(error)}.`);
    }
  }
  if (context.hasGuardedFiles) {
    if (addon && codeTraces) followDeoptTracing(addon, note);
    // There, the addon guards the code traces alone.
    if (process.platform !== 'win32') return () => {};
  }

  const { setFlagsFromString } = require('node:v8');
  if (isMainThread && codeTraces && !context.hasGuardedFiles) {
    setFlagsFromString('--no-log-deopt --no-redirect-code-traces');
    note('Deopts were not recorded: Node would print them, and only the addon can prevent that safely.');
  }
  const trial = `${settings.recording}/isolate-0x0-${process.pid}-${threadId}-v8.log`;
  return () => {
    const problem = tryToCreate(trial);
    if (problem === undefined) return;
    setFlagsFromString(stopFlags);
    note(`${GAP_PREFIX}a process stopped recording when it started a worker, whose log could not be opened (${problem}).`);
  };
}

/**
 * The addon hides the deopts that V8 prints, unless the program has asked for them.
 * @param {import('./jitscope-addon.cjs').Addon} addon
 * @param {import('./jitscope-notes.cjs').Note} note
 */
function followDeoptTracing({ showDeopts }, note) {
  const v8 = require('node:v8');
  /** @type {ProxyHandler<typeof v8.setFlagsFromString>} */
  const handler = {
    apply(original, self, given) {
      const flag = typeof given[0] === 'string' ? exec(DEOPT_TRACE_FLAG, given[0]) : null;
      try {
        if (flag) showDeopts(flag[1] ? 0 : 1);
      } catch (error) {
        note(`The program turned --trace-deopt on or off as it ran, to no effect: ${messageOf(error)}.`);
      }
      return apply(original, self, given);
    },
  };
  v8.setFlagsFromString = new Proxy(v8.setFlagsFromString, handler);
}

/** @type {(file: string) => string | undefined} Why it failed, if it did. */
function tryToCreate(file) {
  /** @type {number[]} */
  const opened = [];
  try {
    while (opened.length < SPARE_DESCRIPTORS) opened[opened.length] = openSync(file, 'w');
    return undefined;
  } catch (error) {
    return messageOf(error);
  } finally {
    for (let index = 0; index < opened.length; index++) closeSync(opened[index]);
    if (opened.length > 0) unlinkSync(file);
  }
}

module.exports = { guardFiles };
