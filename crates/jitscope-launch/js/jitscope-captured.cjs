// The program may replace any built-in function, to mock it or to count its calls. So whatever runs
// after the program has started uses only these, and functions that its own file took at its top.
// It also avoids spread, `for…of` and array patterns, which call an iterator.
'use strict';

const { apply } = Reflect;
const { getPrototypeOf } = Object;

/**
 * Turns a method into a function whose first argument is `this`.
 * @type {<T, A extends unknown[], R>(method: (this: T, ...rest: A) => R) => (self: T, ...rest: A) => R}
 */
const uncurry = /** @type {any} */ (Function.prototype.bind.bind(Function.prototype.call));

const text = String.prototype;
const endsWith = uncurry(text.endsWith);
const includes = uncurry(text.includes);
const indexOf = uncurry(text.indexOf);
const slice = uncurry(text.slice);
const startsWith = uncurry(text.startsWith);
const exec = uncurry(RegExp.prototype.exec);

/** @type {(whole: string, part: string, replacement: string) => string} */
function replaceAll(whole, part, replacement) {
  let result = '';
  let from = 0;
  for (let at; (at = indexOf(whole, part, from)) >= 0; from = at + part.length) {
    result += slice(whole, from, at) + replacement;
  }
  return result + slice(whole, from);
}

/** @type {<T>(start: T[], list: ArrayLike<T>, from?: number) => T[]} Adds to `start`, and returns it. */
function append(start, list, from = 0) {
  for (let index = from; index < list.length; index++) start[start.length] = list[index];
  return start;
}

const ABSOLUTE_PATH = process.platform === 'win32' ? /^([a-z]:)?[\\/]/i : /^\//;

/** @param {string} path */
const isAbsolute = (path) => exec(ABSOLUTE_PATH, path) !== null;

/** @type {(error: any) => string} */
const messageOf = (error) => (typeof error?.message === 'string' ? error.message : `${error}`);

/**
 * One of Node's native modules. Hooks there leave no frame in a stack trace, and no mark on a public function.
 * @param {string} name
 * @returns {any}
 */
function binding(name) {
  const given = /** @type {any} */ (process).binding;
  // Under --pending-deprecation this is a wrapper that warns, and the real one is its prototype.
  const real = getPrototypeOf(given) === Function.prototype ? given : getPrototypeOf(given);
  return apply(real, process, [name]);
}

module.exports = { append, binding, endsWith, exec, includes, indexOf, isAbsolute, messageOf, replaceAll, slice, startsWith, uncurry };
