// Adds up the ticks in the part of the run that the reader has chosen. Logging and waiting are in
// no stack.
import { ACTIVITIES, FIRST_APART_ACTIVITY } from '../colours.js';
import { formatShare } from '../format.js';
import { param } from '../route.js';
import { run } from './run.js';
import { buildTree, stacks } from './tree.js';

/** @typedef {{key: number, self: number, total: number}} Cost */

export class Profile {
  /** @type {Map<string, Cost[]>} */
  #tables = new Map();

  /**
   * @param {import('./tree.js').Tree} tree
   * @param {[number, number]} slices From the first, up to the second.
   * @param {number} isolate From 1; 0 is all.
   */
  constructor(tree, [from, to], isolate) {
    this.tree = tree;
    this.self = new Uint32Array(tree.size);
    this.byActivity = ACTIVITIES.map(() => 0);
    this.byTier = run.tiers.map(() => 0);
    for (const samples of isolate ? stacks.samples.slice(isolate - 1, isolate) : stacks.samples) {
      for (let i = 0; i < samples.length; i++) {
        if (samples.slice[i] < from || samples.slice[i] >= to) continue;
        this.byActivity[samples.activity[i]] += samples.ticks[i];
        if (samples.activity[i] >= FIRST_APART_ACTIVITY) continue;
        this.self[tree.nodeOfStack[samples.stack[i]]] += samples.ticks[i];
        this.byTier[samples.tier[i]] += samples.ticks[i];
      }
    }
    const total = (this.total = this.self.slice());
    for (let node = tree.size - 1; node > 0; node--) total[tree.parent[node]] += total[node];
    this.programTicks = total[0];
  }

  /** @param {number} ticks */
  share(ticks) {
    return formatShare(ticks, this.programTicks);
  }

  /**
   * Costliest first. A stack counts once in a key's total, however many of its nodes have that key.
   * @param {number} keyCount
   * @param {(node: number) => number} keyOf -1 leaves a node out.
   * @returns {Cost[]}
   */
  tally(keyCount, keyOf) {
    const { firstChild, nextSibling, parent } = this.tree;
    const [self, total, depth] = Array.from({ length: 3 }, () => new Uint32Array(keyCount));
    const open = [];
    for (let node = firstChild[0]; node !== 0;) {
      const ticks = this.total[node];
      const key = ticks === 0 ? -1 : keyOf(node);
      open.push(key);
      if (key >= 0) {
        self[key] += this.self[node];
        if (depth[key]++ === 0) total[key] += ticks;
      }
      let next = ticks === 0 ? 0 : firstChild[node];
      for (; next === 0 && node !== 0; node = parent[node]) {
        const left = open.pop() ?? -1;
        if (left >= 0) depth[left]--;
        next = nextSibling[node];
      }
      node = next;
    }
    const costs = [];
    for (let key = 0; key < keyCount; key++)
      if (total[key] > 0) costs.push({ key, self: self[key], total: total[key] });
    return costs.sort((a, b) => b.self - a.self || b.total - a.total);
  }

  /** @param {'function' | 'script' | 'package'} kind Code with no script has the key after the last script's. */
  by(kind) {
    let costs = this.#tables.get(kind);
    if (!costs) {
      const keys = Int32Array.from(run.functions, (it, fn) =>
        kind === 'function' ? fn : (it[kind] ?? run.scripts.length),
      );
      const keyCount = Math.max(run.functions.length, run.scripts.length + 1);
      const { fn } = this.tree;
      this.#tables.set(kind, (costs = this.tally(keyCount, (node) => keys[fn[node]])));
    }
    return costs;
  }
}

/** @type {Map<boolean, import('./tree.js').Tree>} */
const builtTrees = new Map();
/** @type {{key: string, profile: Profile} | undefined} */
let lastChosen;

/** @returns {[number, number]} From the first slice, up to the second. */
export function chosenSlices() {
  const [from, to] = param('range')
    .split('-')
    .map((ms) => Math.round(Number(ms) / run.sliceMs));
  return from < to ? [from, Math.min(to, run.slices)] : [0, run.slices];
}

export function isNarrowed() {
  return param('range') !== '' || param('isolate') !== '';
}

export function chosenProfile() {
  const [slices, isolate, chargeCallers] = [
    chosenSlices(),
    Number(param('isolate')),
    param('builtins') === '',
  ];
  const key = String([slices, isolate, chargeCallers]);
  if (lastChosen?.key !== key) {
    const tree = builtTrees.get(chargeCallers) ?? buildTree(chargeCallers);
    builtTrees.set(chargeCallers, tree);
    lastChosen = { key, profile: new Profile(tree, slices, isolate) };
  }
  return lastChosen.profile;
}

const wholeProgramTicks = stacks.samples.reduce(
  (sum, { ticks, activity }) =>
    ticks.reduce((sum, count, i) => sum + (activity[i] < FIRST_APART_ACTIVITY ? count : 0), sum),
  0,
);

/**
 * For what is not narrowed: sites, deopts and lines.
 * @param {number} ticks
 */
export function shareOfRun(ticks) {
  return formatShare(ticks, wholeProgramTicks);
}
