// Colours are named by their variables in `style/theme.css`.
import { run } from './data/run.js';

/** In the order of `Activity` in the analysis. */
export const ACTIVITIES = [
  { name: run.isJavascript ? 'JS' : 'program', colour: '--js' },
  { name: 'inline caches', colour: '--ic' },
  { name: 'GC', colour: '--gc' },
  { name: 'compiling', colour: '--compiling' },
  { name: 'native', colour: '--native' },
  { name: 'logging', colour: '--apart' },
  { name: 'idle', colour: '--apart' },
];
export const GC_ACTIVITY = 2;
/** The activities from here on are no part of the program's time. */
export const FIRST_APART_ACTIVITY = 5;

export const OWNER_COLOURS = new Map([
  ['(your code)', '--yours'],
  ['(runtime)', '--runtime'],
  ['(engine)', '--engine'],
]);
export const HUE_COUNT = 10;

/** @param {number} index */
export function hue(index) {
  return `--hue-${index % HUE_COUNT}`;
}

/** @param {number} tier */
export function tierColour(tier) {
  return tier === 0 ? '--engine' : `--tier-${tier}`;
}
