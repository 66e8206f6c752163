// The sampled stacks. `src/html/stacks.rs` gives their layout.
import { run, stackBytes } from './run.js';

/**
 * @typedef {object} Tree A node for each function of each stack. Node 0 is the root, and parents
 * come before their children. Siblings may have the same function.
 * @property {number} size
 * @property {Int32Array} parent
 * @property {Int32Array} fn
 * @property {Uint8Array} tier
 * @property {Int32Array} firstChild 0 is none, here and in `nextSibling`.
 * @property {Int32Array} nextSibling
 * @property {Int32Array} nodeOfStack
 */

function readStacks() {
  let at = 0;
  const next = () => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = stackBytes[at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  const count = next() + 1;
  const [parent, frame] = [new Int32Array(count), new Int32Array(count)];
  for (let stack = 1; stack < count; stack++) {
    parent[stack] = stack - next();
    frame[stack] = next();
  }
  const samples = run.isolates.map(() => {
    const length = next();
    const [slice, stack, activity, tier, ticks] = Array.from({ length: 5 }, () => new Int32Array(length));
    for (let i = 0, lastSlice = 0, lastStack = 0; i < length; i++) {
      const step = next();
      slice[i] = lastSlice += step;
      stack[i] = lastStack = (step === 0 ? lastStack : 0) + next();
      activity[i] = next();
      tier[i] = next();
      ticks[i] = next();
    }
    return { length, slice, stack, activity, tier, ticks };
  });
  const blames = run.isolates.map(() => {
    let slice = 0;
    return Array.from({ length: next() }, () => ({
      slice: (slice += next()),
      cause: next(),
      finding: next() - 1,
      ticks: next(),
    }));
  });
  return { count, parent, frame, samples, blames };
}

export const stacks = readStacks();

/**
 * @param {boolean} chargeCallers Whether builtins and native code give their ticks to their caller.
 * @returns {Tree}
 */
export function buildTree(chargeCallers) {
  const lengths = Int32Array.from(run.frames, ([, functions]) => functions.length);
  let most = 1;
  for (let stack = 1; stack < stacks.count; stack++) most += lengths[stacks.frame[stack]];
  const [parent, fn, firstChild, nextSibling] = Array.from({ length: 4 }, () => new Int32Array(most));
  const [tier, nodeOfStack] = [new Uint8Array(most), new Int32Array(stacks.count)];
  // The function that a collection interrupted may not have made the garbage.
  const keepsTicks = run.functions.map((it) => it.keepsTicks || it.name === '(garbage collector)');
  let size = 1;
  for (let stack = 1; stack < stacks.count; stack++) {
    const frame = run.frames[stacks.frame[stack]];
    const functions = frame[1];
    let node = nodeOfStack[stacks.parent[stack]];
    if (!chargeCallers || node === 0 || keepsTicks[functions[0]]) {
      for (let i = 0; i < functions.length; i++) {
        parent[size] = node;
        fn[size] = functions[i];
        tier[size] = frame[0];
        nextSibling[size] = firstChild[node];
        node = firstChild[node] = size++;
      }
    }
    nodeOfStack[stack] = node;
  }
  return { size, parent, fn, tier, firstChild, nextSibling, nodeOfStack };
}
