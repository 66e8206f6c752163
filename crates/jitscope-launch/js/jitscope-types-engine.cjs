// What the probes need from the addon, and a slower stand-in for a Node that cannot load it.
'use strict';

const { spawnSync } = require('node:child_process');
const { openSync, writeSync } = require('node:fs');
const { isArgumentsObject, isProxy } = require('node:util').types;
const { checkLayouts, loadAddon } = require('./jitscope-addon.cjs');
const { indexOf, messageOf, slice } = require('./jitscope-captured.cjs');

const { getOwnPropertyDescriptor, getPrototypeOf } = Object;
const { byteLength } = Buffer;
const REWRITER_OPTION = '--jitscope-rewriter';

/**
 * @typedef {object} Engine See crates/jitscope-node/src/types/mod.rs.
 * @property {(program: string, option: string, folder: string, request: string) => string} ask
 * @property {(file: string, count: number) => ArrayBuffer} mapCells
 * @property {(value: object) => string} constructorName
 * @property {((site: number, value: unknown) => void) | undefined} count Without it, every object is named.
 * @property {(v8Version: string) => Engine['count'] | undefined} [makeCounter]
 * @property {(site: number, value: unknown, name: number, cell: number) => void} remember
 */

/**
 * @param {import('./jitscope-types.cjs').TypeSettings} settings
 * @param {import('./jitscope-types.cjs').Note} note
 * @returns {Engine}
 */
function openEngine(settings, note) {
  try {
    const loaded = loadAddon(settings.addon);
    checkLayouts(loaded);
    const addon = /** @type {Engine} */ (/** @type {unknown} */ (loaded));
    return { ...addon, count: addon.makeCounter?.(process.versions.v8) ?? addon.count };
  } catch (error) {
    note(
      `The addon cannot be used (${messageOf(error)}), so types were ` +
        'named by their prototypes, and counts were saved only on a normal exit.',
    );
    return standIn();
  }
}

/** @returns {Engine} */
function standIn() {
  /** @type {Uint8Array[]} */
  const chunks = [];
  return {
    ask(program, option, folder, request) {
      const input = `${byteLength(request)}\n${request}`;
      const { stdout, error } = spawnSync(program, [option, folder], { input, encoding: 'utf8', maxBuffer: Infinity });
      if (error || !stdout) throw error ?? new Error('the rewriter gave no answer');
      return slice(stdout, indexOf(stdout, '\n') + 1);
    },
    mapCells(file, count) {
      if (chunks.length === 0) {
        const descriptor = openSync(file, 'w');
        process.on('exit', () => {
          try {
            for (let index = 0; index < chunks.length; index++) writeSync(descriptor, chunks[index]);
          } catch {
            // Each type is in the journal all the same, and is then counted once.
          }
        });
      }
      const buffer = new ArrayBuffer(count * Float64Array.BYTES_PER_ELEMENT);
      chunks[chunks.length] = new Uint8Array(buffer);
      return buffer;
    },
    constructorName: nameByPrototype,
    count: undefined,
    remember() {},
  };
}

/**
 * Follows V8's rules as far as the language shows what they need.
 * @param {object} value
 */
function nameByPrototype(value) {
  if (isArgumentsObject(value)) return 'Arguments';
  for (let holder = value; holder !== null && !isProxy(holder); holder = getPrototypeOf(holder)) {
    const tag = getOwnPropertyDescriptor(holder, Symbol.toStringTag)?.value;
    if (typeof tag === 'string') return tag;
    const made = holder === value ? undefined : getOwnPropertyDescriptor(holder, 'constructor')?.value;
    const name = typeof made === 'function' && !isProxy(made) && getOwnPropertyDescriptor(made, 'name')?.value;
    if (typeof name === 'string' && name !== '' && name !== 'Object') return name;
  }
  return typeof value === 'function' ? 'Function' : 'Object';
}

module.exports = { openEngine, REWRITER_OPTION };
