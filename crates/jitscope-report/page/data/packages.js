// A colour for each package. The costliest get one each, and the rest one that no neighbour has.
import { HUE_COUNT, OWNER_COLOURS, hue } from '../colours.js';
import { run } from './run.js';
import { stacks } from './tree.js';

function chooseHues() {
  const packageOf = run.frames.map(([, functions]) => run.functions[functions.at(-1) ?? 0]?.package ?? 0);
  const [ticks, neighbours] = [run.packages.map(() => 0), run.packages.map(() => new Set())];
  /** For each stack, the innermost package on it that needs a colour. */
  const owner = new Int32Array(stacks.count).fill(-1);
  const isOwned = run.packages.map((name) => OWNER_COLOURS.has(name));
  for (let stack = 1; stack < stacks.count; stack++) {
    const [own, above] = [packageOf[stacks.frame[stack]], owner[stacks.parent[stack]]];
    owner[stack] = isOwned[own] ? above : own;
    if (above < 0 || owner[stack] === above) continue;
    neighbours[own].add(above);
    neighbours[above].add(own);
  }
  for (const samples of stacks.samples) {
    samples.stack.forEach((stack, i) => owner[stack] >= 0 && (ticks[owner[stack]] += samples.ticks[i]));
  }
  const ranked = [...run.packages.keys()].filter((it) => !isOwned[it]).sort((a, b) => ticks[b] - ticks[a]);
  /** @type {number[]} */
  const hues = [];
  ranked.forEach((index, rank) => {
    const taken = new Set([...neighbours[index], ranked[rank - 1]].map((other) => hues[other]));
    const inTurn = Array.from({ length: HUE_COUNT }, (_, step) => (rank + step) % HUE_COUNT);
    hues[index] = inTurn.find((it) => !taken.has(it)) ?? inTurn[0];
  });
  return hues;
}

const hues = chooseHues();

/** @param {number} index */
export function packageColour(index) {
  return OWNER_COLOURS.get(run.packages[index]) ?? hue(hues[index]);
}
