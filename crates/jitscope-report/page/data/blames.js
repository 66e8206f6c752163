// The ticks of each cause and finding, in the part of the run that the reader has chosen.
import { param } from '../route.js';
import { chosenSlices } from './profile.js';
import { run } from './run.js';
import { stacks } from './tree.js';

export function chosenBlames() {
  const [[from, to], isolate] = [chosenSlices(), Number(param('isolate'))];
  const [byCause, byFinding] = [run.causes.map(() => 0), run.findings.map(() => 0)];
  /** For each finding, its ticks by cause. */
  const causesOf = run.findings.map(() => run.causes.map(() => 0));
  for (const entries of isolate ? stacks.blames.slice(isolate - 1, isolate) : stacks.blames) {
    for (const { slice, cause, finding, ticks } of entries) {
      if (slice < from || slice >= to) continue;
      byCause[cause] += ticks;
      if (finding < 0) continue;
      byFinding[finding] += ticks;
      causesOf[finding][cause] += ticks;
    }
  }
  return { byCause, byFinding, causesOf, total: byCause.reduce((sum, ticks) => sum + ticks, 0) };
}

/** @typedef {ReturnType<typeof chosenBlames>} Blames */
