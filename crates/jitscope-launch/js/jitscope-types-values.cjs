// Describes a value without running any of the program's code: no getter, and no trap of a proxy.
'use strict';

const { isProxy } = require('node:util').types;
const { quote } = require('./jitscope-types-journal.cjs');

const { create, getOwnPropertyDescriptor, getPrototypeOf, hasOwn, keys } = Object;
const { isArray } = Array;

const MOST_BASES = 8;
const DEPTH = 3;
/** As `Structure::MAX_FIELDS` in the library. */
const MOST_FIELDS = 32;
const MOST_ELEMENTS = 8;
const LONGEST_KEY = 100;
/** How many values inside one value are looked into. */
const BUDGET = 16;
/** Listing an object's keys takes time in proportion to their number. */
const COSTLY_KEY_COUNT = 1000;

/** @typedef {import('./jitscope-types-engine.cjs').Engine} Engine */
/** @typedef {{engine: Engine, budget: number, wasCostly: boolean}} Look */

/**
 * The name that V8's type profile gave.
 * @param {unknown} value
 * @param {Engine} engine
 * @returns {string}
 */
function nameOf(value, engine) {
  if (value === null) return 'null';
  return typeof value === 'object' || typeof value === 'function' ? engine.constructorName(value) : typeof value;
}

/**
 * @param {object} value
 * @param {string} name
 * @param {Engine} engine
 * @returns {string} The names that it inherits from, as the inside of a JSON array.
 */
function basesOf(value, name, engine) {
  let list = '';
  const listed = create(null);
  listed[name] = true;
  for (let level = 0, holder = value; level < MOST_BASES && name !== 'Object' && !isProxy(holder); level++) {
    holder = getPrototypeOf(holder);
    if (holder === null) break;
    const base = engine.constructorName(create(holder));
    if (!listed[base]) list += `${list && ','}${quote(base)}`;
    listed[base] = true;
  }
  return list;
}

/**
 * @param {object} value
 * @param {string} name
 * @param {Engine} engine
 * @returns {{json: string, wasCostly: boolean}} The library's `Structure`, or '' if it has none.
 */
function describe(value, name, engine) {
  const look = { engine, budget: BUDGET, wasCostly: false };
  return { json: structureOf(value, name, DEPTH, look), wasCostly: look.wasCostly };
}

/**
 * @param {any} value
 * @param {string} name
 * @param {number} depth
 * @param {Look} look
 * @returns {string}
 */
function structureOf(value, name, depth, look) {
  if (depth === 0 || (name !== 'Object' && name !== 'Array') || isProxy(value) || look.budget-- <= 0) return '';
  if (isArray(value)) return `{"elements":[${typesAmong(value, undefined, value.length, depth, look)}]}`;
  // An instance of a class with no name is called `Object` too.
  const prototype = getPrototypeOf(value);
  if (prototype !== null && (isProxy(prototype) || getPrototypeOf(prototype) !== null)) return '';

  const names = keys(value);
  look.wasCostly ||= names.length > COSTLY_KEY_COUNT;
  let isTable = names.length > MOST_FIELDS;
  for (let index = 0; !isTable && index < names.length; index++) isTable = names[index].length > LONGEST_KEY;
  if (isTable) return `{"values":[${typesAmong(value, names, names.length, depth, look)}]}`;
  let fields = '';
  for (let index = 0; index < names.length; index++) {
    fields += `${fields && ','}{"name":${quote(names[index])},"types":[${typeAt(value, names[index], depth, look)}]}`;
  }
  return `{"properties":[${fields}]}`;
}

/**
 * The types of a few members, spread from the first to the last.
 * @param {object} holder
 * @param {string[] | undefined} names Without them, members go by index.
 * @param {number} length
 * @param {number} depth
 * @param {Look} look
 */
function typesAmong(holder, names, length, depth, look) {
  let list = '';
  const listed = create(null);
  for (let step = 0; step < length && step < MOST_ELEMENTS; step++) {
    const index = length <= MOST_ELEMENTS ? step : ((step * (length - 1)) / (MOST_ELEMENTS - 1)) >>> 0;
    const type = typeAt(holder, names ? names[index] : index, depth, look);
    if (type !== '' && !listed[type]) list += `${list && ','}${type}`;
    listed[type] = true;
  }
  return list;
}

/**
 * @param {object} holder
 * @param {string | number} key
 * @param {number} depth
 * @param {Look} look
 * @returns {string} Empty for a getter or a hole.
 */
function typeAt(holder, key, depth, look) {
  const property = getOwnPropertyDescriptor(holder, key);
  if (property === undefined || !hasOwn(property, 'value')) return '';
  const { value } = property;
  const name = nameOf(value, look.engine);
  const isInstance = typeof value === 'object' && value !== null && name !== 'Array' && name !== 'Object';
  const structure = structureOf(value, name, depth - 1, look);
  const details = isInstance ? `,"bases":[${basesOf(value, name, look.engine)}]` : structure && `,"structure":${structure}`;
  return `{"name":${quote(name)},"count":1${details}}`;
}

module.exports = { basesOf, describe, nameOf };
