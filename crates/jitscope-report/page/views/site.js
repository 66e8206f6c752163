// One inline cache.
import { run } from '../data/run.js';
import { h, panel, remark, smallTable } from '../dom.js';
import { counted, formatCount, formatTime } from '../format.js';
import { advice } from '../widgets/advice.js';
import { editLink } from '../widgets/editor.js';
import { functionLink, placeLink, placeOf } from '../widgets/links.js';
import { excerpt, sourcePanel } from '../widgets/listing.js';
import { findingOf, siteCost, siteTone } from '../widgets/marks.js';
import { shapesPanel, transitionsPanel } from './shapes.js';
import { badge } from './sites.js';

const STATES = new Map([
  ['no-feedback', 'Its function ran too seldom for the engine to keep a cache here.'],
  ['uninitialized', 'It has cached nothing yet.'],
  ['premonomorphic', 'It has run once, and caches a shape the next time.'],
  ['monomorphic', 'It has cached one shape, and checks only for that.'],
  ['recompute-handler', 'It knows the shape, but its cached way to the property is out of date.'],
  ['homomorphic', 'It has seen many shapes, which all keep the property in the same place.'],
  ['polymorphic', 'It has cached up to four shapes, and checks for each in turn.'],
  ['megadom', 'It has seen many DOM objects that share one accessor.'],
  [
    'megamorphic',
    'It has seen more shapes or keys than it can cache, so each access searches a shared table.',
  ],
  ['generic', 'It caches nothing, so each access takes the slowest way.'],
]);

/** @param {import('../data/schema').Site} site */
function stateMeaning({ state, isDictionary, history }) {
  return [
    STATES.get(state) ?? 'The engine gave no known state.',
    isDictionary && 'All dictionaries of a class count as one shape, though each access is a hash lookup.',
    history.length === 0 &&
      'No miss was recorded, so the state is inferred from the code that its ticks were in.',
  ]
    .filter(Boolean)
    .join(' ');
}

const PRECISIONS = {
  site: null,
  function: 'The time is known only by function: the engine gave no position for most of it.',
  none: 'Nothing is known of this site’s own cost. A count of misses is no measure of it.',
};

/**
 * @param {import('../data/schema').Explained} thing
 * @param {string} cost
 * @param {string} facts
 */
export function explainedHeading(thing, cost, facts) {
  const where = [
    thing.function !== null && functionLink(thing.function),
    placeLink(placeOf(thing)),
    editLink(placeOf(thing)),
  ];
  return h(
    'div',
    'heading',
    h('b', 'cost', cost),
    h('h1', '', thing.title),
    where,
    h('span', 'faint', facts),
  );
}

/** @param {number} index */
export function siteView(index) {
  const site = run.sites[index];
  if (!site) return undefined;
  const finding = findingOf(site);
  const keys = site.keys.filter(Boolean);
  const about = h(
    'div',
    'scrolls padded',
    excerpt(site.place, 3),
    finding &&
      finding.title !== site.title &&
      h('p', '', 'Its time counts for the finding ', h('b', '', finding.title), '.'),
    advice(site.cause || !finding ? site : finding),
    keys.length > 0 && h('p', '', `Keys include ${keys.join(', ')}.`),
    site.slowReason && h('p', '', `The engine says: ${site.slowReason}.`),
    remark(PRECISIONS[site.precision]),
  );
  const changes = site.history.map(([from, to, first, count]) => [
    formatTime(first),
    badge(from),
    badge(to),
    formatCount(count),
  ]);
  const states =
    changes.length > 0
      ? smallTable(['#First at', 'From', 'To', '#Misses'], changes)
      : remark('No miss was recorded.');
  const facts = `${counted(site.ticks, 'tick')}, ${counted(site.misses, 'miss')}`;
  const owner = site.function === null ? undefined : run.functions[site.function];
  return [
    explainedHeading(site, siteCost(site), facts),
    h(
      'div',
      'split fitted',
      panel('Site', null, about),
      panel(
        'State history',
        null,
        h(
          'div',
          'scrolls',
          h('p', 'meaning', badge(site.state, siteTone(site)), ' ', stateMeaning(site)),
          states,
        ),
      ),
    ),
    // A row that pools several sites has no shapes, but its function's source shows the suspects.
    !site.place && owner && owner.script !== null
      ? sourcePanel(owner.script, [owner.line, owner.column])
      : h('div', 'split', shapesPanel(site), transitionsPanel(site)),
  ];
}
