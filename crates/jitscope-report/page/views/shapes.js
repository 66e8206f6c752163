// A site's shapes: side by side, and as the tree of steps that made them.
import { run } from '../data/run.js';
import { h, panel, remark } from '../dom.js';
import { counted } from '../format.js';
import { hrefTo } from '../route.js';
import { placeLink, placeText } from '../widgets/links.js';

/** @typedef {import('../data/schema').Shape} Shape */

/** A shape with no more properties than this folds none. */
const ALWAYS_SHOWN = 6;
/** A run of steps that is longer than this folds its start. */
const LAST_STEPS = 8;

/** @param {import('../data/schema').Site} site */
export function shapesPanel(site) {
  const shapes = site.shapes.map((shape) => run.shapes[shape]);
  const more =
    site.shapeCount > shapes.length && shapes.length > 0
      ? `, of which the first ${shapes.length} are kept`
      : '';
  const count = h('span', 'faint', `${counted(site.shapeCount, 'shape')}${more}`);
  if (!shapes.some((shape) => shape.known)) return panel('Shapes', count, remark(whyNoShapes(site)));
  /** @type {Map<string, Set<number>>[]} The positions and the storage that each name has. */
  const [positions, storage] = [new Map(), new Map()];
  const fast = shapes.filter((shape) => shape.properties.length > 0);
  const namesOf = (/** @type {Shape} */ shape) =>
    shape.properties.map((property) => run.properties[property].name);
  const sets = fast.map((shape) => new Set(namesOf(shape)));
  const isShared = (/** @type {string} */ name) => sets.every((names) => names.has(name));
  for (const shape of fast) {
    namesOf(shape)
      .filter(isShared)
      .forEach((name, position) => positions.set(name, (positions.get(name) ?? new Set()).add(position)));
    for (const { name, stored } of shape.properties.map((property) => run.properties[property])) {
      storage.set(name, (storage.get(name) ?? new Set()).add(['', 'int', 'float'].indexOf(stored)));
    }
  }
  const difference = (/** @type {string} */ name) =>
    !isShared(name)
      ? 'partial'
      : positions.get(name)?.size !== 1
        ? 'moved'
        : storage.get(name)?.size !== 1
          ? 'retyped'
          : '';
  const kindsDiffer = shapes.some((shape) => shape.kind !== shapes[0].kind);
  const cards = shapes.map((shape, index) =>
    h(
      'div',
      'shape',
      h(
        'h3',
        { title: shape.kind },
        h('span', 'faint', `${index + 1} `),
        h('span', kindsDiffer ? 'retyped' : '', shape.kind),
      ),
      h('p', '', shape.place ? ['built at ', placeLink(shape.place)] : h('span', 'faint', 'origin unknown')),
      propertyLists(shape, difference),
    ),
  );
  const key = [
    ['partial', '± only in some'],
    ['moved', '↕ in another order'],
    ['retyped', '≠ another kind'],
  ];
  const legend = h(
    'span',
    'tools',
    key.map(([kind, text]) => h('span', `badge ${kind}`, text)),
  );
  return panel('Shapes', [count, legend], h('div', { class: 'shapes scrolls', tabindex: 0 }, cards));
}

/** @param {import('../data/schema').Site} site */
function whyNoShapes({ place, notable }) {
  if (!place) return 'This row pools several sites, whose shapes say nothing together.';
  if (!notable) return 'This site is fast, so its shapes are not in the page. The JSON report has them.';
  return run.remarks.shapes ?? 'Its shapes are the engine’s own, and nothing is known of them.';
}

/**
 * What sets the shape apart comes first, and what all have alike is folded.
 * @param {Shape} shape
 * @param {(name: string) => string} difference
 */
function propertyLists({ properties }, difference) {
  const items = properties.map((property, position) => propertyItem(property, position, difference));
  const ofKind = (/** @type {string} */ kind) => items.filter((item) => item.className === kind);
  const alike = ofKind('');
  const summary = h('summary', 'faint', `${alike.length} alike in all`);
  return [
    h('ol', '', ['partial', 'retyped', 'moved'].flatMap(ofKind)),
    alike.length > 0 && h('details', { open: items.length <= ALWAYS_SHOWN }, summary, h('ol', '', alike)),
  ];
}

/**
 * @param {number} index
 * @param {number} position
 * @param {(name: string) => string} difference
 */
function propertyItem(index, position, difference) {
  const { name, stored, place } = run.properties[index];
  const text = stored ? `${name}: ${stored}` : name;
  const link = place && {
    href: hrefTo(`function/${place[0]}`, { at: `${place[1]}.${place[2]}` }),
    title: `Added at ${placeText(place)}`,
  };
  return h('li', { class: difference(name), value: position + 1 }, link ? h('a', link, text) : text);
}

/** @param {import('../data/schema').Site} site */
export function transitionsPanel(site) {
  /** @type {Map<number | null, Set<number>>} */
  const children = new Map();
  const ends = site.shapes.map((shape) => run.shapes[shape].step);
  for (const end of ends.filter((_, index) => run.shapes[site.shapes[index]].known)) {
    for (let /** @type {number | null} */ step = end; step !== null; step = run.steps[step].parent) {
      const { parent } = run.steps[step];
      children.set(parent, (children.get(parent) ?? new Set()).add(step));
    }
  }
  /** @returns {HTMLElement} A run of steps with no fork is one item. */
  const branch = (/** @type {number} */ first) => {
    const steps = [first];
    let last = first;
    while (children.get(last)?.size === 1 && !ends.includes(last)) {
      [last] = children.get(last) ?? [];
      steps.push(last);
    }
    const labels = steps.map((step) => run.steps[step].label);
    const folded = labels.slice(0, -LAST_STEPS);
    const { place } = run.steps[last];
    const reached = ends.includes(last) && h('span', 'badge', `shape ${ends.indexOf(last) + 1}`);
    return h(
      'li',
      '',
      folded.length > 0 &&
        h('details', '', h('summary', 'faint', counted(folded.length, 'earlier step')), stepList(folded)),
      stepList(labels.slice(folded.length)),
      ' ',
      reached,
      ' ',
      place && placeLink(place),
      fork(last),
    );
  };
  const fork = (/** @type {number | null} */ step) =>
    children.has(step) && h('ul', '', [...(children.get(step) ?? [])].map(branch));
  return (
    children.size > 0 &&
    panel(
      'Transitions',
      h('span', 'faint', 'the steps that made the shapes'),
      h('div', 'scrolls tree', fork(null)),
    )
  );
}

/** @param {string[]} labels */
function stepList(labels) {
  return labels.flatMap((label) => [h('code', '', label), ' ']);
}
