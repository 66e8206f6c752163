// Loads the addon into this thread, and starts its listeners and its sampler.
'use strict';

/** @typedef {import('./jitscope-preload.cjs').Settings} Settings */

/**
 * @typedef {object} Addon See crates/jitscope-node/src/lib.rs.
 * @property {(name: string, argument: string) => void} listen
 * @property {() => string[]} takeFailures
 * @property {(folder: string, intervalMicros: number, fromNanos: string, untilNanos: string) => void} sample
 * @property {(value: unknown, type: string, elements: string, className: string) => void} describeShape
 */

const LOCKING_FLAG = /--interpreted.frames.native.stack/;

/**
 * @param {Settings} settings
 * @param {boolean} sample
 * @param {(sentence: string) => void} note
 */
function startAddon(settings, sample, note) {
  /**
   * @param {string} consequence
   * @param {() => void} step
   */
  const attempt = (consequence, step) => {
    try {
      step();
      return true;
    } catch (error) {
      note(`${consequence}${error instanceof Error ? error.message : error}.`);
      return false;
    }
  };
  if (!sample && settings.listeners.length === 0) return;
  const loaded = { exports: /** @type {Addon} */ ({}) };
  if (!attempt('The addon did not load: ', () => process.dlopen(loaded, settings.assets.addon))) return;
  const addon = loaded.exports;

  for (const name of settings.listeners) {
    attempt('', () => addon.listen(name, name === 'jitdump' ? settings.recording : ''));
  }
  if (settings.listeners.length > 0) process.on('exit', () => addon.takeFailures().forEach(note));
  if (!sample) return;
  attempt('A thread was not sampled: ', () => {
    if (LOCKING_FLAG.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`)) {
      throw new Error("V8's stack walk can deadlock under --interpreted-frames-native-stack");
    }
    addon.sample(settings.recording, settings.intervalMicros, ...settings.window);
    describeBuiltInShapes(addon);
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

module.exports = { startAddon };
