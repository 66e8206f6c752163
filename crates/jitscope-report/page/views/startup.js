// The tree of imports, with what each cost.
import { run } from '../data/run.js';
import { h, panel, styled } from '../dom.js';
import { formatTime } from '../format.js';
import { param } from '../route.js';
import { advice } from '../widgets/advice.js';
import { editLink } from '../widgets/editor.js';
import { placeLink, placeText } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { meter } from '../widgets/meter.js';
import { tablePanel } from '../widgets/table.js';

/** @typedef {import('../data/schema').Module} Module */

const STEPS = ['Resolve', 'Read', 'Compile', 'Run'];
const DEEPEST_INDENT = 12;

const sum = (/** @type {number[]} */ times) => times.reduce((all, time) => all + time, 0);

export function startupView() {
  const modules = run.modules.filter(
    (it) => !param('isolate') || param('isolate') === String(it.isolate + 1),
  );
  const costly = modules.filter((it) => it.verdict).sort((a, b) => b.total - a.total);
  const imports =
    costly.length > 0 &&
    panel('Costly imports', null, h('div', 'scrolls', h('ol', 'findings', costly.map(importItem))));
  return [h('div', 'split fitted', imports, packagesPanel(modules)), treePanel(modules)];
}

/** @param {Module} module */
function importItem({ verdict, total, at }) {
  const heading = h('h3', '', verdict?.title, h('span', 'where', placeLink(at), editLink(at)));
  return h(
    'li',
    '',
    h('b', 'cost', formatTime(total)),
    h('div', '', heading, excerpt(at, 0), verdict && advice(verdict)),
  );
}

/** @type {import('../widgets/table.js').Column<{times: number[]}>[]} */
const STEP_COLUMNS = STEPS.map((title, step) => ({
  title,
  isMinor: true,
  width: '68px',
  number: ({ times }) => times[step],
  cell: ({ times }) => formatTime(Math.round(times[step])),
}));

/** @param {Module[]} modules */
function treePanel(modules) {
  const most = modules.reduce((most, it) => Math.max(most, it.total), 0);
  /** @param {Module} module */
  const name = ({ name, depth, isolate }) => {
    const thread =
      depth === 0 && run.isolates.length > 1 && h('span', 'faint', ` in ${run.threadNoun} ${isolate + 1}`);
    return styled(h('span', '', name, thread), {
      'padding-left': `${12 * Math.min(depth, DEEPEST_INDENT)}px`,
    });
  };
  return tablePanel({
    title: 'Modules',
    rows: modules,
    note: 'Each is followed by those that it loaded, which its total includes.',
    empty: 'This thread loaded none.',
    columns: [
      {
        title: 'Total',
        width: '76px',
        number: (it) => it.total,
        cell: (it) => meter(formatTime(Math.round(it.total)), it.total, most),
      },
      ...STEP_COLUMNS,
      { title: 'Module', width: '3fr', text: (it) => it.name, cell: name },
      {
        title: 'Imported at',
        isMinor: true,
        width: '1fr',
        text: ({ at }) => (at ? placeText(at) : ''),
        cell: ({ at }) => at && placeLink(at),
      },
    ],
  });
}

/** @param {Module[]} modules */
function packagesPanel(modules) {
  /** @type {Map<string, {name: string, count: number, times: number[]}>} */
  const packages = new Map();
  for (const { package: name, times } of modules) {
    const { count = 0, times: before = [0, 0, 0, 0] } = packages.get(name) ?? {};
    packages.set(name, { name, count: count + 1, times: before.map((time, step) => time + times[step]) });
  }
  const rows = [...packages.values()].sort((a, b) => sum(b.times) - sum(a.times));
  return tablePanel({
    title: 'Packages',
    key: '-package',
    rows,
    empty: '',
    columns: [
      {
        title: 'Time',
        width: '76px',
        number: (it) => sum(it.times),
        cell: (it) => meter(formatTime(Math.round(sum(it.times))), sum(it.times), sum(rows[0].times)),
      },
      { title: 'Modules', width: '72px', number: (it) => it.count },
      { title: 'Package', width: '1fr', text: (it) => it.name },
    ],
  });
}
