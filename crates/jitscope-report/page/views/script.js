// One script, and its sampled functions.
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
  return [
    heading,
    functions ? h('div', 'split', sourcePanel(script, [0]), functions) : sourcePanel(script, [0]),
  ];
}
