// The first screen: what to fix, when things happened, and where the time went.
import { isNarrowed, shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { h, panel, remark, withCode } from '../dom.js';
import { formatCount, formatShare } from '../format.js';
import { hrefTo } from '../route.js';
import { costPanel } from '../widgets/costs.js';
import { functionLink, placeLink, placeOf } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { timelinePanel } from '../widgets/timeline.js';

const OTHER_PLACES_SHOWN = 8;

export function overviewView() {
  const scope = h(
    'span',
    'faint',
    `${formatCount(run.findings.length)}${isNarrowed() ? ', over the whole run' : ''}`,
  );
  const list =
    run.findings.length > 0
      ? h('ol', 'findings', run.findings.map(findingItem))
      : h('p', 'verdict', run.remarks.findings);
  const notes = run.notes.map((note) => h('p', 'note', withCode(note)));
  const findings = panel(
    'Findings',
    scope,
    h('div', 'scrolls', notes, list, run.findings.length > 0 && remark(run.remarks.findingsShapes)),
  );
  const costs = h(
    'div',
    'column',
    h('div', 'pair', costPanel('package'), costPanel('script')),
    costPanel('function'),
  );
  return [timelinePanel(), h('div', 'split overview', findings, costs)];
}

/**
 * @param {import('../data/schema').Finding} finding
 * @param {number} index
 */
function findingItem(finding, index) {
  const { sites, deopt, function: fn, title, cause, share, place, calledFrom, others } = finding;
  const href =
    sites.length > 1
      ? hrefTo('sites', { finding: index })
      : hrefTo(
          sites.length === 1 ? `site/${sites[0]}` : deopt === null ? `function/${fn}` : `deopt/${deopt}`,
        );
  const where = h('span', 'where', fn !== null && functionLink(fn), placeLink(placeOf(finding)));
  const heading = h('h3', '', h('a', { href }, title), where);
  const shapes = (run.sites[sites[0]]?.shapes ?? [])
    .map((shape) => run.shapes[shape])
    .filter((shape) => shape.known);
  const examples = shapes.slice(0, 2).map((shape) => h('p', 'example', shape.type));
  const call = calledFrom && h('p', 'faint', 'Your code gets here from ', placeLink(calledFrom));
  const listed = others
    .slice(0, OTHER_PLACES_SHOWN)
    .map(([at, ticks]) => [placeLink(at), ` (${shareOfRun(ticks)}) `]);
  const more = others.length > listed.length && `and ${formatCount(others.length - listed.length)} more`;
  const elsewhere = others.length > 0 && h('p', 'faint', 'Also at ', listed.flat(), more);
  return h(
    'li',
    '',
    h('b', 'cost', formatShare(share * 100, 100)),
    h('div', '', heading, excerpt(place, 0), cause ? h('p', '', cause) : examples, call, elsewhere),
  );
}
