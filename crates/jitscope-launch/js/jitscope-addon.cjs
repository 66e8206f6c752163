// Loads the addon into this thread, and starts its listeners and its sampler.
'use strict';

const { statSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');
const { mainThreadName, watchActivity } = require('./jitscope-activity.cjs');
const { messageOf } = require('./jitscope-captured.cjs');
const { addonForThisNode } = require('./jitscope-libc.cjs');
const { GAP_PREFIX } = require('./jitscope-notes.cjs');

/** The addon looks at how V8 stores this number. */
const SMALL_INTEGER = 0x1234567;

/**
 * @typedef {object} Request What to sample. Each value is text, since a double would round some.
 * @property {string} [folder]
 * @property {string} [intervalMicros]
 * @property {string} [fromNanos] On the monotonic clock.
 * @property {string} [untilNanos]
 * @property {string} [maxBytes] For the whole folder.
 * @property {string} [holdPath] A file that exists for as long as whoever asked for the recording waits.
 * @property {string} [holdInode]
 * @property {string} [isAttached] Whether the program was running before. It stops when that file has gone.
 * @property {string} [isMainThread]
 * @property {string} [threadName]
 * @property {string} [isLight] Whether the addon is to write the log itself.
 * @property {string} [v8Version]
 * @property {string} [stopFlags] What turns V8's log off.
 * @property {string} [logsBaseline] Whether to add the positions of baseline code to V8's log.
 * @property {string} [samplesHeap]
 */

/**
 * @typedef {object} Addon See crates/jitscope-node/src/lib.rs.
 * @property {(v8Version: string, integer: number) => void} checkLayouts
 * @property {() => void} checkSampler
 * @property {(name: string, argument: string) => void} listen
 * @property {() => string[]} takeFailures
 * @property {(request: Request) => void} sample
 * @property {(holdInode: string) => boolean} isSampling
 * @property {(value: unknown, type: string, elements: string, className: string) => void} describeShape
 * @property {(id: number, method: string, target: string, socket: number | undefined) => void} beginRequest
 * @property {(id: number) => void} resumeRequest
 * @property {(id: number) => void} endRequest
 * @property {(name: string) => void} markJob
 * @property {(folder: string, codeTraces: string, notes: number, note: string) => void} guardFiles
 * @property {(isOn: number) => void} showDeopts
 * @property {(descriptor: number) => void} pointAtNothing
 * @property {(program: string, option: string, node: string) => void} restart
 */

/** @param {string} file */
function loadAddon(file) {
  if (statSync(file).size === 0) throw new Error('there is no addon for this platform');
  const loaded = { exports: /** @type {Addon} */ ({}) };
  process.dlopen(loaded, addonForThisNode(file));
  return loaded.exports;
}

/**
 * Throws unless this V8 lays out its data as the addon expects.
 * @param {Addon} addon
 */
function checkLayouts(addon) {
  const { v8_enable_pointer_compression: isCompressed } = /** @type {any} */ (process.config.variables);
  if (isCompressed) throw new Error('this Node compresses its pointers');
  addon.checkLayouts(process.versions.v8, SMALL_INTEGER);
}

/**
 * @param {Addon} addon
 * @param {import('./jitscope-preload.cjs').Launch} launch
 * @param {string | undefined} workerName
 * @param {import('./jitscope-notes.cjs').Note} note
 */
function startAddon(addon, launch, workerName, note) {
  const { settings } = launch;
  /** @type {(consequence: string, step: () => void) => void} */
  const attempt = (consequence, step) => {
    try {
      checkLayouts(addon);
      step();
    } catch (error) {
      note(`${consequence}${messageOf(error)}.`);
    }
  };
  for (const name of settings.listeners) {
    attempt('', () => addon.listen(name, name === 'jitdump' ? settings.recording : ''));
  }
  if (settings.listeners.length > 0) {
    process.on('exit', () => {
      const failures = addon.takeFailures();
      for (let index = 0; index < failures.length; index++) note(failures[index]);
    });
  }
  if (!launch.samples) return;
  attempt(`${GAP_PREFIX}a thread was not sampled: `, () => {
    addon.sample({
      folder: settings.recording,
      intervalMicros: `${settings.intervalMicros}`,
      fromNanos: settings.window[0],
      untilNanos: settings.window[1],
      maxBytes: settings.maxBytes,
      holdPath: settings.hold.path,
      holdInode: settings.hold.inode,
      stopFlags: launch.stopFlags,
      logsBaseline: `${launch.logsBaseline}`,
      samplesHeap: `${launch.samplesHeap}`,
      isMainThread: `${isMainThread}`,
      threadName: isMainThread ? mainThreadName() : (workerName ?? "Node's own worker"),
      isLight: `${launch.isLight}`,
      v8Version: process.versions.v8,
    });
    watchActivity(addon, settings.followsRequests);
    if (!launch.isLight) describeBuiltInShapes(addon);
  });
}

/** @param {Addon} addon */
function describeBuiltInShapes({ describeShape }) {
  /** @type {[unknown[], string][]} */
  const arrays = [
    [[1], 'SMI_'],
    [[0.5], 'DOUBLE_'],
    [[''], ''],
  ];
  for (const [array, kind] of arrays) {
    describeShape(array, 'JS_ARRAY_TYPE', `PACKED_${kind}ELEMENTS`, 'Array');
    array[2] = array[0];
    describeShape(array, 'JS_ARRAY_TYPE', `HOLEY_${kind}ELEMENTS`, 'Array');
  }
  for (const Typed of [Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array]) {
    const kind = Typed.name.replace('Array', '').toUpperCase();
    describeShape(new Typed(), 'JS_TYPED_ARRAY_TYPE', `${kind}_ELEMENTS`, Typed.name);
  }
  // Literal, flat, joined and sliced, in one and two bytes a character.
  for (const literal of ['literal', 'λiteral']) {
    const flat = [literal, literal, literal].join();
    for (const text of [literal, flat, flat + literal, flat.slice(1)]) describeShape(text, 'STRING_TYPE', '', 'string');
  }
  describeShape(0.5, 'HEAP_NUMBER_TYPE', '', 'number');
  describeShape({}, 'JS_OBJECT_TYPE', '', 'Object');
  describeShape(new Map(), 'JS_MAP_TYPE', '', 'Map');
  describeShape(new Set(), 'JS_SET_TYPE', '', 'Set');
}

module.exports = { checkLayouts, loadAddon, startAddon };
