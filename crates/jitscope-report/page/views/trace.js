// The spans of the run's trace.
import { hue } from '../colours.js';
import { run } from '../data/run.js';
import { h, panel, remark, styled } from '../dom.js';
import { counted, formatCount, formatTime } from '../format.js';
import { hrefTo } from '../route.js';
import { drawLabel, liveCanvas } from '../widgets/canvas.js';
import { swatch } from '../widgets/links.js';
import { rangeParam } from '../widgets/range.js';
import { tablePanel } from '../widgets/table.js';
import { timeAxis } from '../widgets/timeline.js';

/** @typedef {import('../data/schema').Trace} Trace */

const SPAN_HEIGHT = 16;
const MOST_LEVELS = 12;
const TALLEST_CHART = 240;

export function traceView() {
  const { trace } = run;
  if (!trace) return [panel('Trace', null, remark('No spans: record with jitscope run --trace v8.'))];
  const kinds = tablePanel({
    title: 'Spans by name',
    key: '-kinds',
    rows: trace.kinds.filter((kind) => kind[2] > 0).sort((a, b) => b[3] - a[3]),
    empty: 'The trace has no spans.',
    note: trace.unmatched > 0 ? `Left out: ${counted(trace.unmatched, 'span')} with only one end.` : null,
    columns: [
      { title: 'Total', width: '76px', number: (kind) => kind[3], cell: (kind) => formatTime(kind[3]) },
      { title: 'Count', width: '64px', number: (kind) => kind[2] },
      {
        title: 'Longest',
        isMinor: true,
        width: '76px',
        number: (kind) => kind[4],
        cell: (kind) => formatTime(kind[4]),
      },
      {
        title: 'Name',
        width: '3fr',
        text: (kind) => kind[0],
        cell: (kind) => [swatch(hue(trace.kinds.indexOf(kind))), kind[0]],
      },
      { title: 'Category', isMinor: true, width: '2fr', text: (kind) => kind[1] },
    ],
  });
  const count = trace.kinds.reduce((sum, kind) => sum + kind[2], 0);
  const profileOf = (/** @type {Trace['spans'][0]} */ [kind, , start, length]) => {
    const range = rangeParam([
      Math.floor(start / run.sliceMs),
      Math.floor((start + length) / run.sliceMs) + 1,
    ]);
    return h('a', { href: hrefTo('flame', { range }), 'data-own-range': true }, trace.kinds[kind][0]);
  };
  const spans = tablePanel({
    title: 'Longest spans',
    key: '-spans',
    rows: trace.spans,
    empty: 'The trace has no spans.',
    note: `Each opens the flame graph of its time.${count > trace.spans.length ? ` The other ${formatCount(count - trace.spans.length)} are in jitscope export --format perfetto.` : ''}`,
    columns: [
      { title: 'Length', width: '76px', number: (span) => span[3], cell: (span) => formatTime(span[3]) },
      { title: 'Start', width: '76px', number: (span) => -span[2], cell: (span) => formatTime(span[2]) },
      { title: 'Name', width: '3fr', text: (span) => trace.kinds[span[0]][0], cell: profileOf },
      { title: 'Thread', isMinor: true, width: '2fr', text: (span) => trace.threads[span[1]] },
    ],
  });
  return [threadsPanel(trace), h('div', 'split even', kinds, spans)];
}

/**
 * Each span takes the first level that has room for it, so the longest are always drawn.
 * @param {Trace['spans']} spans Longest first.
 */
function intoLevels(spans) {
  /** @type {Trace['spans'][]} Each in the order of time. */
  const levels = [];
  for (const span of spans) {
    const [, , start, length] = span;
    for (let depth = 0; depth < MOST_LEVELS; depth++) {
      const level = (levels[depth] ??= []);
      let [at, end] = [0, level.length];
      while (at < end) {
        const middle = (at + end) >> 1;
        if (level[middle][2] + level[middle][3] <= start) at = middle + 1;
        else end = middle;
      }
      if (at < level.length && level[at][2] < start + length) continue;
      level.splice(at, 0, span);
      break;
    }
  }
  return levels;
}

/** @param {Trace} trace */
function threadsPanel({ threads, kinds, spans }) {
  const busy = [...new Set(spans.map(([, thread]) => thread))];
  const charts = busy.map((thread) => intoLevels(spans.filter((span) => span[1] === thread)));
  const rows = charts.map((levels, index) => {
    const label = `${counted(levels.flat().length, 'span')} on ${counted(levels.length, 'level')}`;
    const { canvas } = liveCanvas({ role: 'img', 'aria-label': label }, ({ pen, width, fillWith }) => {
      const scale = width / (run.slices * run.sliceMs);
      levels.forEach((level, depth) => {
        for (const [kind, , start, length] of level) {
          /** @type {[number, number, number, number]} */
          const area = [start * scale, 3 + depth * SPAN_HEIGHT, Math.max(length * scale, 1), SPAN_HEIGHT - 1];
          fillWith(hue(kind));
          pen.fillRect(...area);
          fillWith('--on-colour');
          drawLabel(pen, kinds[kind][0], area);
        }
      });
    });
    styled(canvas, { height: `${levels.length * SPAN_HEIGHT + 6}px` });
    return h('div', { role: 'listitem', class: 'thread' }, h('div', '', threads[busy[index]]), canvas);
  });
  const list = h('div', { class: 'scrolls', role: 'list', 'aria-label': 'Threads', tabindex: 0 }, rows);
  const hidden = spans.length - charts.flat(2).length;
  const section = panel(
    'Threads',
    hidden > 0 && h('span', 'faint', `${counted(hidden, 'short span')} below level ${MOST_LEVELS} not drawn`),
    h('div', 'timeline', timeAxis(), styled(list, { 'max-height': `${TALLEST_CHART}px` })),
  );
  section.classList.add('fitted');
  return section;
}
