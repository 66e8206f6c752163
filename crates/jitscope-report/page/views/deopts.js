// The table of deopts, and one of them.
import { shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { h, panel, remark, smallTable } from '../dom.js';
import { counted, formatTime } from '../format.js';
import { hrefTo } from '../route.js';
import { advice } from '../widgets/advice.js';
import { functionLink, placeLink } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { tablePanel } from '../widgets/table.js';
import { explainedHeading } from './site.js';
import { badge, whereColumns, wholeRunRemark } from './sites.js';

const DEOPT_CLASSES = new Map([
  ['osr', 'This is a step on the way to better code for a running loop, and no fault.'],
  ['warm-up', 'The engine learned something new about the function, as it does once or twice for most.'],
  ['side-exit', 'Compiled code was left here, and stayed valid.'],
  ['aborted', 'The compiler gave up here, so no code was made.'],
  ['repeated', 'One function lost three or four compiled versions here.'],
  ['loop', 'One function lost five or more compiled versions here.'],
]);

/** @param {import('../data/schema').Deopt} deopt */
function deoptCost(deopt) {
  return run.remarks.ticks ? '?' : shareOfRun(deopt.ticks);
}

export function deoptsView() {
  const { deopts } = run;
  const reason = (/** @type {number} */ index) => deopts[index].title.replace(/^.*?: /, '');
  return [
    tablePanel({
      title: 'Deopts',
      rows: [...deopts.keys()],
      note: `Time is what the function then spent in lower tiers, until it was optimised again.${wholeRunRemark()}`,
      empty: run.remarks.deopts ?? 'There are none in this part of the run.',
      columns: [
        {
          title: 'Time',
          width: '68px',
          number: (index) => deopts[index].ticks,
          cell: (index) => deoptCost(deopts[index]),
        },
        {
          title: 'Class',
          isMinor: true,
          width: '92px',
          text: (index) => deopts[index].class,
          cell: (index) => badge(deopts[index].class),
        },
        {
          title: 'Reason',
          width: '3fr',
          text: reason,
          cell: (index) => h('a', { href: hrefTo(`deopt/${index}`) }, reason(index)),
        },
        { title: 'Count', isMinor: true, width: '64px', number: (index) => deopts[index].count },
        {
          title: 'First at',
          isMinor: true,
          width: '76px',
          number: (index) => -deopts[index].first,
          cell: (index) => formatTime(deopts[index].first),
        },
        ...whereColumns(deopts),
      ],
    }),
  ];
}

/** @param {number} index */
export function deoptView(index) {
  const deopt = run.deopts[index];
  if (!deopt) return undefined;
  const about = h(
    'div',
    'scrolls padded',
    excerpt(deopt.place, 6),
    advice(deopt),
    h('p', '', badge(deopt.class), ' ', DEOPT_CLASSES.get(deopt.class)),
    deopt.inlinedAt.map((call) =>
      h('p', '', 'Inlined into ', functionLink(call[0]), ' at ', placeLink(call)),
    ),
  );
  const lost = run.versions.filter((version) => version.deopt === index).slice(0, 1000);
  const rows = lost.map((it) => [
    functionLink(it.function),
    run.tiers[it.tier],
    formatTime(it.created),
    formatTime(it.ended ?? 0),
  ]);
  const versions =
    rows.length > 0
      ? smallTable(['Function', 'Tier', '#Compiled', '#Lost'], rows)
      : remark(
          ['aborted', 'side-exit'].includes(deopt.class) ? 'None.' : 'The code had been given up before.',
        );
  const when =
    deopt.count > 1
      ? `from ${formatTime(deopt.first)} to ${formatTime(deopt.last)}`
      : `at ${formatTime(deopt.first)}`;
  return [
    explainedHeading(deopt, deoptCost(deopt), `${counted(deopt.ticks, 'tick')}, ${deopt.kind}, ${when}`),
    h(
      'div',
      'split',
      panel('Deopt', null, about),
      panel('Versions lost', null, h('div', 'scrolls', versions)),
    ),
  ];
}
