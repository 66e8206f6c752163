// Names of things, as links to them.
import { packageColour } from '../data/packages.js';
import { run } from '../data/run.js';
import { scriptLabel } from '../data/scripts.js';
import { h, styled } from '../dom.js';
import { hrefTo } from '../route.js';

/** @typedef {import('../data/schema').Place} Place */

/** @param {string} colour */
export function swatch(colour) {
  return styled(h('i', 'swatch'), { background: `var(${colour})` });
}

/** @param {number} index */
export function packageSwatch(index) {
  return swatch(packageColour(index));
}

/** @param {number} fn */
export function functionLink(fn) {
  const { name } = run.functions[fn];
  return h('a', { href: hrefTo(`function/${fn}`), title: name }, shortName(name));
}

/** @param {string} name V8's own all start alike, and that start is all that would fit. */
export function shortName(name) {
  return name.replaceAll(/\bv8::internal::|\(anonymous namespace\)::/g, '');
}

/**
 * @param {number} fn
 * @returns {Place}
 */
export function startOf(fn) {
  return [fn, run.functions[fn].line, run.functions[fn].column];
}

/** @param {Place} place */
export function placeText([fn, line, column]) {
  const { script, home } = run.functions[fn];
  return script === null ? home : [run.scripts[script].name, line, line && column].filter(Boolean).join(':');
}

/** @param {Place | null} place */
export function placeLink(place) {
  if (!place) return h('span', 'faint', 'not placed');
  const [[fn, line, column], text] = [place, placeText(place)];
  const { script } = run.functions[fn];
  if (script === null) return h('span', 'faint', text);
  return h(
    'a',
    { class: 'place', href: hrefTo(`function/${fn}`, { at: `${line}.${column}` }), title: text },
    [scriptLabel(script), line, line && column].filter(Boolean).join(':'),
  );
}

/** @param {import('../data/schema').Explained} thing */
export function placeOf(thing) {
  return thing.place ?? (thing.function === null ? null : startOf(thing.function));
}

/** @param {import('../data/schema').Explained} thing */
export function whereText(thing) {
  const place = placeOf(thing);
  return place ? `${run.functions[place[0]].name} ${placeText(place)}` : '';
}
