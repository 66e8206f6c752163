// The first screen: what to fix, when things happened, and where the time went.
import { isNarrowed, shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { h, panel, remark, withCode } from '../dom.js';
import { formatCount } from '../format.js';
import { hrefTo } from '../route.js';
import { costPanel } from '../widgets/costs.js';
import { functionLink, placeLink, placeOf } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { timelinePanel } from '../widgets/timeline.js';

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
  const { sites, deopt, function: fn, title, cause, ticks, place } = finding;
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
  return h(
    'li',
    '',
    h('b', 'cost', shareOfRun(ticks)),
    h('div', '', heading, excerpt(place, 0), cause ? h('p', '', cause) : examples),
  );
}
