// What rewritten code calls besides its probe. crates/jitscope-instrument/src/lib.rs specifies it.
'use strict';

const { isPromise } = require('node:util').types;

const { apply } = Reflect;
const { getPrototypeOf, hasOwn, values } = Object;
const promisePrototype = Promise.prototype;
const { then } = promisePrototype;
const HELPERS_NAME = '$jitscope';
const COUNTER_SUFFIX = 'c';

/** @typedef {import('./jitscope-types-probes.cjs').Probe} Probe */

/** Stands in for one `yield`. */
class Yielded {
  /**
   * @param {(value: unknown) => void} onReturn
   * @param {unknown} value
   */
  constructor(onReturn, value) {
    this.onReturn = onReturn;
    this.value = value;
    this.isResumed = false;
  }

  [Symbol.iterator]() {
    return this;
  }

  /** @param {unknown} value */
  next(value) {
    if (this.isResumed) return { value, done: true };
    const result = { value: this.value, done: false };
    this.isResumed = true;
    this.value = undefined;
    return result;
  }

  /** @param {unknown} value */
  return(value) {
    this.onReturn(value);
    return { value, done: true };
  }

  /** @param {unknown} error */
  throw(error) {
    throw error;
  }
}

function ignore() {}

/** @param {(rewritten: any, length: number) => {probe: Probe, counter: Probe}} probeFor */
function makeHelpers(probeFor) {
  return Object.freeze({
    probeFor,
    values,
    promise: Promise.resolve(),

    /** @type {(probe: Probe, site: number, list: unknown[]) => void} */
    each(probe, site, list) {
      for (let index = 0; index < list.length; index++) probe(site, list[index]);
    },

    /** @param {unknown} value */
    hold: (value) => ({ value }),

    /** @type {(probe: Probe, site: number, value: any) => unknown} */
    resolved(probe, site, value) {
      // Any other `then` would be the program's code. The function's own promise is about to
      // handle this one, so no rejection is hidden.
      const isOrdinary = typeof value === 'object' && isPromise(value) && getPrototypeOf(value) === promisePrototype;
      if (!isOrdinary || hasOwn(value, 'constructor')) return probe(site, value);
      apply(then, value, [(/** @type {unknown} */ result) => void probe(site, result), ignore]);
      return value;
    },

    /** @type {(probe: Probe, site: number, value: unknown, getThis: () => unknown) => unknown} */
    made(probe, site, value, getThis) {
      try {
        probe(site, value === undefined ? getThis() : value);
      } catch {
        // There is no `this` before `super()`. The engine throws for that once the constructor returns.
      }
      return value;
    },

    /** @type {(onReturn: (value: unknown) => void, value: unknown) => Yielded} */
    yielded: (onReturn, value) => new Yielded(onReturn, value),
  });
}

module.exports = { COUNTER_SUFFIX, HELPERS_NAME, makeHelpers };
