// What the probes need from the addon, and a slower stand-in for a Node that cannot load it.
'use strict';

const { spawnSync } = require('node:child_process');
const { openSync, writeSync } = require('node:fs');
const { isArgumentsObject, isProxy } = require('node:util').types;

const { getOwnPropertyDescriptor, getPrototypeOf } = Object;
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
    const loaded = { exports: /** @type {Engine} */ ({}) };
    process.dlopen(loaded, settings.addon);
    const addon = loaded.exports;
    // With compressed pointers, an object does not start with the address of its shape.
    const isCompressed = /** @type {any} */ (process.config.variables).v8_enable_pointer_compression;
    if (isCompressed) return { ...addon, count: undefined, remember() {} };
    return { ...addon, count: addon.makeCounter?.(process.versions.v8) ?? addon.count };
  } catch (error) {
    note(
      `The addon did not load (${error instanceof Error ? error.message : error}), so types were ` +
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
      const input = `${Buffer.byteLength(request)}\n${request}`;
      const { stdout, error } = spawnSync(program, [option, folder], { input, encoding: 'utf8', maxBuffer: Infinity });
      if (error || !stdout) throw error ?? new Error('the rewriter gave no answer');
      return stdout.slice(stdout.indexOf('\n') + 1);
    },
    mapCells(file, count) {
      if (chunks.length === 0) {
        const descriptor = openSync(file, 'w');
        process.on('exit', () => {
          try {
            chunks.forEach((chunk) => writeSync(descriptor, chunk));
          } catch {
            // Each type is in the journal all the same, and is then counted once.
          }
        });
      }
      const buffer = new ArrayBuffer(count * Float64Array.BYTES_PER_ELEMENT);
      chunks.push(new Uint8Array(buffer));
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
