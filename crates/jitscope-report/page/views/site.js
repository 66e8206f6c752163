// One inline cache.
import { run } from '../data/run.js';
import { h, panel, remark, smallTable } from '../dom.js';
import { counted, formatCount, formatTime } from '../format.js';
import { functionLink, placeLink, placeOf } from '../widgets/links.js';
import { excerpt, sourcePanel } from '../widgets/listing.js';
import { siteCost } from '../widgets/marks.js';
import { shapesPanel, transitionsPanel } from './shapes.js';
import { badge } from './sites.js';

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
  const where = [thing.function !== null && functionLink(thing.function), placeLink(placeOf(thing))];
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
  const keys = site.keys.filter(Boolean);
  const about = h(
    'div',
    'scrolls padded',
    excerpt(site.place, 3),
    site.cause && h('p', 'cause', site.cause),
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
      : remark('It never missed.');
  const facts = `${counted(site.ticks, 'tick')}, ${counted(site.misses, 'miss')}`;
  const owner = site.function === null ? undefined : run.functions[site.function];
  return [
    explainedHeading(site, siteCost(site), facts),
    h(
      'div',
      'split fitted',
      panel('Site', null, about),
      panel('State history', null, h('div', 'scrolls', states)),
    ),
    // A row that pools several sites has no shapes, but its function's source shows the suspects.
    !site.place && owner && owner.script !== null
      ? sourcePanel(owner.script, [owner.line, owner.column])
      : h('div', 'split', shapesPanel(site), transitionsPanel(site)),
  ];
}
