// Names of things, as links to them.
import { packageColour } from '../colours.js';
import { run } from '../data/run.js';
import { h, styled } from '../dom.js';
import { hrefTo } from '../route.js';

/** @typedef {import('../data/schema').Place} Place */

/** @param {string} colour */
export function swatch(colour) {
  return styled(h('i', 'swatch'), { background: `var(${colour})` });
}

/** @param {number} index */
export function packageSwatch(index) {
  return swatch(packageColour(run.packages[index], index));
}

/** @param {number} fn */
export function functionLink(fn) {
  const { name } = run.functions[fn];
  return h('a', { href: hrefTo(`function/${fn}`), title: name }, name);
}

/**
 * @param {number} fn
 * @returns {Place}
 */
export function startOf(fn) {
  return [fn, run.functions[fn].line, 0];
}

/** @param {Place} place */
export function placeText([fn, line, column]) {
  const { script, home } = run.functions[fn];
  return script === null ? home : [run.scripts[script].name, line, line && column].filter(Boolean).join(':');
}

/** @param {string} path */
export function withoutFolders(path) {
  return path.startsWith('node:')
    ? path
    : path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** @param {Place | null} place */
export function placeLink(place) {
  if (!place) return h('span', 'faint', 'not placed');
  const [[fn, line, column], text] = [place, placeText(place)];
  if (run.functions[fn].script === null) return h('span', 'faint', text);
  return h(
    'a',
    { class: 'place', href: hrefTo(`function/${fn}`, { at: `${line}.${column}` }), title: text },
    withoutFolders(text),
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
