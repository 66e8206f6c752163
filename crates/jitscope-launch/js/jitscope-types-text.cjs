// Gives back a function's own text, for programs that read it or send it elsewhere to run.
'use strict';

const { indexOf, slice } = require('./jitscope-captured.cjs');

const { apply, defineProperty } = Reflect;
const Wrapper = Proxy;

/** As in crates/jitscope-instrument. */
const [OPEN, CLOSE] = ['/*<$*/', '/*$>*/'];

/**
 * An arrow's text can start or end inside an insertion.
 * @param {string} code
 */
function withoutProbes(code) {
  let text = '';
  for (let from = 0; ; ) {
    const start = indexOf(code, OPEN, from);
    const end = indexOf(code, CLOSE, from);
    if (end < 0) return text + slice(code, from, start < 0 ? undefined : start);
    if (start >= 0 && start < end) text += slice(code, from, start);
    from = end + CLOSE.length;
  }
}

/** @param {Function} functionPrototype */
function hideProbesFromToString(functionPrototype) {
  const original = functionPrototype.toString;
  /** @type {() => string} */
  const replacement = new Wrapper(original, {
    apply: (_, target) => withoutProbes(apply(original, target === replacement ? original : target, [])),
  });
  // Under --frozen-intrinsics this fails, and the probes show.
  defineProperty(functionPrototype, 'toString', { value: replacement });
}

module.exports = { OPEN, CLOSE, withoutProbes, hideProbesFromToString };
