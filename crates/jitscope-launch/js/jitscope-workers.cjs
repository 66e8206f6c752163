// Brings workers into the recording, and lets them start without it where it cannot follow them.
'use strict';

const { closeSync, constants, openSync, readlinkSync } = require('node:fs');
const threads = require('node:worker_threads');
const { append, binding, includes, indexOf, messageOf, slice, startsWith } = require('./jitscope-captured.cjs');
const { GAP_PREFIX } = require('./jitscope-notes.cjs');

const { construct, defineProperty, getPrototypeOf, set } = Reflect;
const { isArray } = Array;
const { add, load, notify, store, sub, wait } = Atomics;
const ErrorClass = Error;
/** A worker that fails or is ended before its preload never reports that it has started. */
const LONGEST_START_MS = 2000;

/** @typedef {import('./jitscope-preload.cjs').Context} Context */

/**
 * @param {Context} context
 * @param {import('./jitscope-addon.cjs').Addon | undefined} addon
 * @param {import('./jitscope-notes.cjs').Note} note
 * @param {() => void} guardLog
 */
function followWorkers(context, addon, note, guardLog) {
  const { starting, launch } = context;
  const { preload } = launch.settings.assets;
  const descriptor = launch.pid === process.pid ? launch.preloadDescriptor : null;
  const inherited = `/proc/${launch.pid}/fd/${descriptor}`;

  /** @returns {string | undefined} Why a new thread could not load the preload, if it could not. */
  const preloadProblem = () => {
    try {
      closeSync(openSync(preload, constants.O_RDONLY));
      return descriptor === null || readlinkSync(inherited) === preload ? undefined : `${preload} was removed`;
    } catch (error) {
      return messageOf(error);
    }
  };

  beforeEachWorker(() => {
    guardLog();
    const problem = preloadProblem();
    if (problem === undefined) return void add(starting, 0, 1);
    if (descriptor !== null) pointAtNothing(descriptor, addon);
    note(`${GAP_PREFIX}a worker ran without jitscope's preload (${problem}).`);
  });
  addPreloadToOwnFlags(context, () => (preloadProblem() === undefined ? [`--require=${preload}`] : []));
  if (process.geteuid?.() === 0 && threads.isMainThread) keepPrivilegesWhileStarting(starting);
}

/** @param {Context} context */
function reportWorkerStarted({ starting }) {
  if (load(starting, 0) > 0) sub(starting, 0, 1);
  notify(starting, 0);
}

/**
 * Node gives each worker's handle an `onexit` just before it starts the thread. This also catches
 * the workers that Node makes for itself, such as that of `module.register`.
 * @param {() => void} prepare
 */
function beforeEachWorker(prepare) {
  const handles = /** @type {object} */ (getPrototypeOf(binding('process_wrap').Process.prototype));
  defineProperty(/** @type {object} */ (getPrototypeOf(handles)), 'onexit', {
    configurable: true,
    /** @this {object} */
    set(value) {
      const property = { __proto__: null, value, writable: true, enumerable: true, configurable: true };
      defineProperty(this, 'onexit', property);
      try {
        if ('startThread' in this) prepare();
      } catch {
        // The worker must start whatever happens.
      }
    },
  });
}

/** @type {(descriptor: number, addon: import('./jitscope-addon.cjs').Addon | undefined) => void} */
function pointAtNothing(descriptor, addon) {
  if (addon) return addon.pointAtNothing(descriptor);
  // Node closes a worker's descriptors when that ends.
  if (!threads.isMainThread) return;
  closeSync(descriptor);
  const opened = [];
  do opened[opened.length] = openSync('/dev/null', constants.O_RDONLY);
  while (opened[opened.length - 1] < descriptor);
  for (let index = 0; index < opened.length; index++) if (opened[index] !== descriptor) closeSync(opened[index]);
}

/**
 * A worker that is given flags of its own inherits no preload. Each also gets its name here, in its
 * copy of the context.
 * @param {Context} context
 * @param {() => string[]} ownFlags
 */
function addPreloadToOwnFlags(context, ownFlags) {
  // There, a worker with its own environment ignores its parent's flags.
  const envDropsFlags = process.versions.node.startsWith('18.');
  /** @type {ProxyHandler<typeof threads.Worker>} */
  const handler = {
    construct(original, given, target) {
      const options = given[1];
      const hasOwnEnv = envDropsFlags && typeof options?.env === 'object' && options.env !== process.env;
      const flags = options?.execArgv ?? (hasOwnEnv ? [] : undefined);
      if (isArray(flags)) given[1] = { __proto__: options, execArgv: append(ownFlags(), flags) };
      const script = options?.eval ? '[worker eval]' : (given[0]?.href ?? given[0]);
      const name = options?.name || script;
      context.threadName = typeof name === 'string' && !startsWith(name, 'data:') ? name : '[worker]';
      // One more frame makes up for this one, which is taken out of any error.
      const limit = ErrorClass.stackTraceLimit;
      if (limit > 0) set(ErrorClass, 'stackTraceLimit', limit + 1);
      try {
        return construct(original, given, target);
      } catch (error) {
        throw withoutOwnFrame(error);
      } finally {
        context.threadName = undefined;
        set(ErrorClass, 'stackTraceLimit', limit);
      }
    },
  };
  const Worker = new Proxy(threads.Worker, handler);
  Worker.prototype.constructor = Worker;
  Object.assign(threads, { Worker });
}

/** @param {any} error */
function withoutOwnFrame(error) {
  const stack = error?.stack;
  if (typeof stack !== 'string' || !includes(stack, __filename)) return error;
  let start = indexOf(stack, __filename);
  const end = indexOf(stack, '\n', start);
  while (start > 0 && stack[start] !== '\n') start--;
  set(error, 'stack', slice(stack, 0, start) + (end < 0 ? '' : slice(stack, end)));
  return error;
}

/**
 * A worker that is still starting needs to read the preload. A getter in place of the proxy's trap
 * runs before the call, and so is in no stack trace.
 * @param {Int32Array} starting
 */
function keepPrivilegesWhileStarting(starting) {
  const handler = {
    get apply() {
      for (let count; (count = load(starting, 0)) > 0; ) {
        if (wait(starting, 0, count, LONGEST_START_MS) === 'timed-out') store(starting, 0, 0);
      }
      return undefined;
    },
  };
  for (const name of /** @type {const} */ (['setuid', 'seteuid'])) {
    const original = process[name];
    if (original) process[name] = new Proxy(original, handler);
  }
}

module.exports = { followWorkers, reportWorkerStarted };
