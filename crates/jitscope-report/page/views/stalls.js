// The longest turns of the event loop, the lengths of all, and a server's routes.
import { run } from '../data/run.js';
import { withoutFolders } from '../data/scripts.js';
import { h, panel, smallTable } from '../dom.js';
import { formatCount, formatTime } from '../format.js';
import { hrefTo } from '../route.js';
import { advice } from '../widgets/advice.js';
import { functionLink, placeLink, placeOf, startOf, whereText } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { meter } from '../widgets/meter.js';
import { rangeParam } from '../widgets/range.js';
import { tablePanel } from '../widgets/table.js';
import { explainedHeading } from './site.js';

/** @typedef {import('../data/schema').EventLoops} EventLoops */
/** @typedef {import('../widgets/table.js').Column<import('../data/schema').Route>} RouteColumn */

export function stallsView() {
  const loops = run.eventLoops;
  if (!loops) return undefined;
  return [
    h('div', 'split stalls', stallsPanel(loops), turnsPanel(loops)),
    loops.routes.length > 0 && routesPanel(loops),
  ];
}

/** @param {number} index */
export function stallView(index) {
  const stall = run.eventLoops?.stalls[index];
  if (!stall) return undefined;
  const range = rangeParam([
    Math.floor(stall.start / run.sliceMs),
    Math.ceil((stall.start + stall.duration) / run.sliceMs),
  ]);
  const flame = h(
    'a',
    { href: hrefTo('flame', { range, isolate: stall.isolate + 1 }), 'data-own-range': true },
    'Its flame graph',
  );
  const about = h(
    'div',
    'scrolls padded',
    excerpt(stall.place, 6),
    advice(stall),
    h('p', '', stall.parts),
    h('p', '', flame),
  );
  const inSource = stall.stack.filter((fn) => run.functions[fn].script !== null);
  const frames = inSource.map((fn) => [functionLink(fn), placeLink(startOf(fn))]);
  const facts = [
    stall.request,
    `at ${formatTime(stall.start)}`,
    run.isolates.length > 1 && withoutFolders(run.isolates[stall.isolate].name),
  ];
  return [
    explainedHeading(stall, formatTime(stall.duration), facts.filter(Boolean).join(', ')),
    h(
      'div',
      'split',
      panel('Stall', null, about),
      panel('Stack', null, h('div', 'scrolls', smallTable(['Function', 'Where'], frames))),
    ),
  ];
}

/** @param {EventLoops} loops */
function stallsPanel({ stalls, stallCount, leastStall, whyNone }) {
  const kept = stallCount > stalls.length ? ` These are the longest of ${formatCount(stallCount)}.` : '';
  return tablePanel({
    title: 'Stalls',
    rows: [...stalls.keys()],
    note: `Turns of the event loop from ${formatTime(leastStall)}, after start-up.${kept}`,
    empty: whyNone,
    columns: [
      {
        title: 'Length',
        width: '72px',
        number: (it) => stalls[it].duration,
        cell: (it) => formatTime(stalls[it].duration),
      },
      {
        title: 'At',
        isMinor: true,
        width: '68px',
        number: (it) => -stalls[it].start,
        cell: (it) => formatTime(stalls[it].start),
      },
      {
        title: 'GC',
        isMinor: true,
        width: '64px',
        number: (it) => stalls[it].gc,
        cell: (it) => formatTime(stalls[it].gc),
      },
      { title: 'Request', isMinor: true, width: '2fr', text: (it) => stalls[it].request ?? '' },
      {
        title: 'Cause',
        width: '3fr',
        text: (it) => stalls[it].title,
        cell: (it) => h('a', { href: hrefTo(`stall/${it}`) }, stalls[it].title),
      },
      {
        title: 'Where',
        width: '2fr',
        text: (it) => whereText(stalls[it]),
        cell: (it) => placeLink(placeOf(stalls[it])),
      },
    ],
  });
}

/** @param {EventLoops} loops */
function turnsPanel({ turns }) {
  const most = Math.max(...turns.map(([, , time]) => time));
  const rows = turns.map(([from, count, time], index) => [
    index === 0 ? 'under 1 ms' : `from ${formatTime(from)}`,
    formatCount(count),
    meter(formatTime(time), time, most),
  ]);
  return panel('Turns', null, h('div', 'scrolls', smallTable(['Length', '#Count', '#Time'], rows)));
}

/** @param {EventLoops} loops */
function routesPanel({ routes, routeRemarks }) {
  /** @type {(title: string, index: number) => RouteColumn} */
  const percentile = (title, index) => ({
    title,
    isMinor: index < 2,
    width: '76px',
    number: (it) => it.percentiles[index],
    cell: (it) => formatTime(it.percentiles[index]),
  });
  /** @type {(title: string, index: number) => RouteColumn} */
  const part = (title, index) => {
    const share = (/** @type {import('../data/schema').Route} */ { slow }) =>
      slow[index] / (slow[0] + slow[1] + slow[2] || 1);
    return {
      title,
      isMinor: true,
      width: '76px',
      number: share,
      cell: (it) => meter(`${Math.round(100 * share(it))}%`, share(it), 1),
    };
  };
  const meaning =
    'Own, Others and Await divide the slowest 5% into their own work, waiting behind other work, and awaiting.';
  return tablePanel({
    title: 'Routes',
    key: '-route',
    rows: routes,
    note: [meaning, ...routeRemarks].join(' '),
    empty: '',
    columns: [
      { title: 'Route', width: '1fr', text: (it) => it.name },
      { title: 'Count', width: '72px', number: (it) => it.count },
      { title: 'CPU', width: '76px', number: (it) => it.cpu, cell: (it) => formatTime(it.cpu) },
      ...['p50', 'p90', 'p99'].map(percentile),
      ...['Own', 'Others', 'Await'].map(part),
    ],
  });
}
