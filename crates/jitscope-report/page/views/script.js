// One script, and its sampled functions.
import { hottestPlace } from '../data/hottest.js';
import { run } from '../data/run.js';
import { h } from '../dom.js';
import { costPanel } from '../widgets/costs.js';
import { sourcePanel } from '../widgets/listing.js';

/** @param {number} script */
export function scriptView(script) {
  if (!run.scripts[script]) return undefined;
  const functions =
    !run.remarks.ticks && costPanel('function', { keeps: (fn) => run.functions[fn].script === script });
  const heading = h('div', 'heading', h('h1', '', run.scripts[script].name));
  const source = sourcePanel(script, hottestPlace((fn) => run.functions[fn].script === script) ?? [0]);
  return [heading, functions ? h('div', 'split', source, functions) : source];
}
