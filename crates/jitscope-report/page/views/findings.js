// What to edit: the line, the cause and the fix.
import { isNarrowed, shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { h, panel, remark, styled, withCode } from '../dom.js';
import { formatCount, formatShare } from '../format.js';
import { hrefTo, param, paramLink } from '../route.js';
import { advice } from '../widgets/advice.js';
import { editLink } from '../widgets/editor.js';
import { functionLink, placeLink, placeOf } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { causeColour } from './causes.js';

/** @typedef {import('../data/schema').Finding} Finding */

const OTHER_PLACES_SHOWN = 6;

/** @param {import('../data/blames.js').Blames} blames */
export function findingsPanel({ byFinding, causesOf, total }) {
  const cause = param('cause') === '' ? undefined : Number(param('cause'));
  // A wait has no ticks that would place it in time.
  const shareOf = (/** @type {number} */ index) =>
    isNarrowed() && !run.findings[index].isWait
      ? byFinding[index] / Math.max(total, 1)
      : run.findings[index].share;
  const shown = [...run.findings.keys()].filter(
    (it) => shareOf(it) > 0 && (cause === undefined || causesOf[it][cause] > 0),
  );
  if (isNarrowed()) shown.sort((a, b) => shareOf(b) - shareOf(a));
  const item = (/** @type {number} */ index) => {
    const most = causesOf[index].indexOf(Math.max(...causesOf[index], 1));
    return styled(findingItem(index, shareOf(index)), {
      '--cause': `var(${most < 0 ? '--apart' : causeColour(most)})`,
    });
  };
  const whyNone =
    run.findings.length === 0
      ? run.remarks.findings
      : isNarrowed() || cause === undefined
        ? `No finding ${cause === undefined ? '' : 'with this cause '}took time in this part of the run.`
        : 'No finding has this cause: its time is spread thinly, or no edit is known to help.';
  const list = shown.length > 0 ? h('ol', 'findings', shown.map(item)) : h('p', 'verdict', withCode(whyNone));
  const count =
    shown.length < run.findings.length
      ? `${shown.length} of ${run.findings.length}`
      : formatCount(shown.length);
  const only =
    cause !== undefined &&
    h('span', 'tools', `Only ${run.causes[cause]}`, paramLink({ cause: '' }, 'Show all'));
  const notes = run.notes.map((note) => h('p', 'note', withCode(note)));
  return panel(
    'Findings',
    [h('span', 'faint', `${count}${isNarrowed() ? ', in this part of the run' : ''}`), only],
    h('div', 'scrolls', list, shown.length > 0 && remark(run.remarks.findingsShapes), notes),
  );
}

/** @param {number} index */
function hrefOf(index) {
  const { sites, deopt, place, function: fn } = run.findings[index];
  if (sites.length > 1) return hrefTo('sites', { finding: index });
  if (sites.length === 1) return hrefTo(`site/${sites[0]}`);
  if (deopt !== null) return hrefTo(`deopt/${deopt}`);
  return fn === null
    ? hrefTo('flame')
    : hrefTo(`function/${fn}`, { at: place ? `${place[1]}.${place[2]}` : '' });
}

/**
 * @param {number} index
 * @param {number} share
 */
function findingItem(index, share) {
  const finding = run.findings[index];
  const place = placeOf(finding);
  const where = place && h('span', 'where', functionLink(place[0]), placeLink(place), editLink(place));
  const heading = h('h3', '', h('a', { href: hrefOf(index) }, finding.title), where);
  const shapes = (run.sites[finding.sites[0]]?.shapes ?? []).map((shape) => run.shapes[shape]);
  const examples = shapes.filter((shape) => shape.known && !finding.cause).slice(0, 2);
  const scope = finding.isWait && h('span', 'faint', isNarrowed() ? 'of the whole run' : 'of wall time');
  return h(
    'li',
    '',
    h('p', '', h('b', 'cost', formatShare(100 * share, 100)), scope),
    h(
      'div',
      '',
      heading,
      excerpt(finding.place, 0),
      examples.map((shape) => h('p', 'example', shape.type)),
      advice(finding),
      whereabouts(finding),
    ),
  );
}

/** @param {Finding} finding */
function whereabouts({ calledFrom, generated, others }) {
  const listed = others
    .slice(0, OTHER_PLACES_SHOWN)
    .map(([at, ticks], index) => [
      index > 0 && ', ',
      placeLink(at),
      ticks > 0 && !isNarrowed() && ` (${shareOfRun(ticks)})`,
    ]);
  const more = others.length > listed.length && ` and ${formatCount(others.length - listed.length)} more`;
  return [
    calledFrom &&
      h('p', 'faint', 'Your code gets here from ', placeLink(calledFrom), ' ', editLink(calledFrom)),
    generated && h('p', 'faint', `The file that ran has it at ${generated}.`),
    others.length > 0 && h('p', 'faint', 'Also at ', listed.flat(), more),
  ];
}
