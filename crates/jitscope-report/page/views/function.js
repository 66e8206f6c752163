// One function: its source, its compiled versions, its callers and its callees.
import { tierColour } from '../colours.js';
import { hottestPlace } from '../data/hottest.js';
import { chosenProfile, shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { h, styled } from '../dom.js';
import { counted, formatSize, formatTime } from '../format.js';
import { hrefTo } from '../route.js';
import { builtinsCheckbox } from '../widgets/controls.js';
import { FUNCTION_COLUMNS, shareColumn } from '../widgets/costs.js';
import { packageSwatch, placeText, startOf, swatch } from '../widgets/links.js';
import { sourcePanel } from '../widgets/listing.js';
import { wholeRunLink } from '../widgets/range.js';
import { tablePanel } from '../widgets/table.js';

/** @typedef {import('../data/schema').Version} Version */

/** @param {number} fn */
export function functionView(fn) {
  const info = run.functions[fn];
  if (!info) return undefined;
  const profile = chosenProfile();
  const { tree } = profile;
  const { self = 0, total = 0 } = profile.by('function').find(({ key }) => key === fn) ?? {};
  const unplaced = run.lines.find(([owner, line]) => owner === fn && line === 0)?.[2];
  const where = placeText(startOf(fn));
  const heading = h(
    'div',
    'heading',
    h('h1', '', info.name),
    info.script === null
      ? h('span', 'faint', where)
      : h('a', { class: 'place', href: hrefTo(`script/${info.script}`) }, where),
    h('span', 'entry', packageSwatch(info.package), run.packages[info.package]),
    h('span', { class: 'figure', title: counted(self, 'tick') }, h('b', '', profile.share(self)), ' self'),
    h('span', { class: 'figure', title: counted(total, 'tick') }, h('b', '', profile.share(total)), ' total'),
    unplaced !== undefined &&
      h('span', 'faint', `${shareOfRun(unplaced)} is on no line: the engine gave no position`),
    h('span', 'tools', wholeRunLink(), builtinsCheckbox()),
  );
  const callers = relativesPanel('Callers', (node) =>
    tree.fn[node] === fn && tree.parent[node] !== 0 ? tree.fn[tree.parent[node]] : -1,
  );
  const callees = relativesPanel('Callees', (node) =>
    tree.parent[node] !== 0 && tree.fn[tree.parent[node]] === fn ? tree.fn[node] : -1,
  );
  if (info.script === null) return [heading, h('div', 'split even', callers, callees)];
  const side = h('div', 'column sized', versionsPanel(fn), callers, callees);
  const start = hottestPlace((other) => other === fn) ?? [info.line, info.column];
  return [heading, h('div', 'split', sourcePanel(info.script, start), side)];
}

/**
 * @param {string} title
 * @param {(node: number) => number} relativeOf
 */
function relativesPanel(title, relativeOf) {
  const rows = chosenProfile()
    .tally(run.functions.length, relativeOf)
    .sort((a, b) => b.total - a.total);
  const columns = [shareColumn('Time', 'total'), ...FUNCTION_COLUMNS];
  return tablePanel({ title, key: `-${title.toLowerCase()}`, columns, rows, empty: 'None was sampled.' });
}

/** @param {number} fn */
function versionsPanel(fn) {
  const tierName = (/** @type {Version} */ it) => `${run.tiers[it.tier]}${it.osr ? ', OSR' : ''}`;
  const ending = (/** @type {Version} */ it) =>
    it.deopt !== null ? run.deopts[it.deopt].reason || 'deoptimised' : it.ended === null ? '' : 'freed';
  const rows = run.versions.filter((version) => version.function === fn);
  const inSource = run.lines.reduce((sum, [owner, , ticks]) => sum + (owner === fn ? ticks : 0), 0);
  const inlined = rows.reduce((rest, version) => rest - version.ticks, inSource);
  return tablePanel({
    note: inlined > 0.1 * inSource ? `Another ${shareOfRun(inlined)} ran inlined in its callers.` : null,
    title: 'Compiled versions',
    key: '-versions',
    rows,
    empty: 'The input tells of none.',
    columns: [
      { title: 'Time', width: '58px', number: (it) => it.ticks, cell: (it) => shareOfRun(it.ticks) },
      {
        title: 'Tier',
        width: '118px',
        text: tierName,
        cell: (it) => [swatch(tierColour(it.tier)), tierName(it)],
      },
      {
        title: 'Size',
        isMinor: true,
        width: '66px',
        number: (it) => it.size,
        cell: (it) => formatSize(it.size),
      },
      { title: 'Lifetime', width: '126px', number: (it) => -it.created, cell: lifetime },
      {
        title: 'Ended by',
        width: '1fr',
        text: ending,
        cell: (it) =>
          it.deopt === null ? ending(it) : h('a', { href: hrefTo(`deopt/${it.deopt}`) }, ending(it)),
      },
    ],
  });
}

/** @param {Version} version */
function lifetime({ created, ended, isolate }) {
  const end = ended ?? run.isolates[isolate].end;
  const text = `${formatTime(created)} – ${ended === null ? 'end' : formatTime(ended)}`;
  const bar = h('span', { class: 'lifetime', title: `In ${run.isolates[isolate].name}` }, text);
  return styled(bar, {
    '--from': `${(100 * created) / run.duration}%`,
    '--to': `${(100 * end) / run.duration + 1}%`,
  });
}
