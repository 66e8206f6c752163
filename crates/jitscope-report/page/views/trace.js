// The spans of the run's trace.
import { spanColour } from '../colours.js';
import { run } from '../data/run.js';
import { h, panel, remark, styled } from '../dom.js';
import { counted, formatCount, formatTime } from '../format.js';
import { hrefTo } from '../route.js';
import { drawLabel, liveCanvas } from '../widgets/canvas.js';
import { swatch } from '../widgets/links.js';
import { Rows } from '../widgets/rows.js';
import { tablePanel } from '../widgets/table.js';
import { rangeParam, timeAxis } from '../widgets/timeline.js';

/** @typedef {import('../data/schema').Trace} Trace */

const SPAN_HEIGHT = 16;
const SPAN_LEVELS = 4;
const THREADS_IN_VIEW = 3.4;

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
      { title: 'Longest', width: '76px', number: (kind) => kind[4], cell: (kind) => formatTime(kind[4]) },
      {
        title: 'Name',
        width: '3fr',
        text: (kind) => kind[0],
        cell: (kind) => [swatch(spanColour(trace.kinds.indexOf(kind))), kind[0]],
      },
      { title: 'Category', width: '2fr', text: (kind) => kind[1] },
    ],
  });
  const count = trace.kinds.reduce((sum, kind) => sum + kind[2], 0);
  const profileOf = (/** @type {Trace['spans'][0]} */ [kind, , start, length]) => {
    const range = rangeParam([
      Math.floor(start / run.sliceMs),
      Math.floor((start + length) / run.sliceMs) + 1,
    ]);
    return h('a', { href: hrefTo('flame', { range }) }, trace.kinds[kind][0]);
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
      { title: 'Thread', width: '2fr', text: (span) => trace.threads[span[1]] },
    ],
  });
  return [threadsPanel(trace), h('div', 'split even', kinds, spans)];
}

/** @param {Trace} trace */
function threadsPanel({ threads, kinds, spans }) {
  const busy = [...new Set(spans.map(([, thread]) => thread))];
  const height = SPAN_LEVELS * SPAN_HEIGHT + 6;
  const rows = new Rows({ role: 'list', 'aria-label': 'Threads' }, height, (index) => {
    const own = spans.filter(([, thread]) => thread === busy[index]).sort((a, b) => a[2] - b[2]);
    const { canvas } = liveCanvas(
      { role: 'img', 'aria-label': 'Its spans over time' },
      ({ pen, width, fillWith }) => {
        const [scale, ends] = [width / (run.slices * run.sliceMs), /** @type {number[]} */ ([])];
        for (const [kind, , start, length] of own) {
          const level = [...ends, 0].findIndex((end) => end <= start);
          if (level >= SPAN_LEVELS) continue;
          ends[level] = start + length;
          /** @type {[number, number, number, number]} */
          const area = [start * scale, 3 + level * SPAN_HEIGHT, Math.max(length * scale, 1), SPAN_HEIGHT - 1];
          fillWith(spanColour(kind));
          pen.fillRect(...area);
          fillWith('--on-colour');
          drawLabel(pen, kinds[kind][0], area);
        }
      },
    );
    return h('div', { role: 'listitem', class: 'thread' }, h('div', '', threads[busy[index]]), canvas);
  });
  rows.fill(busy.length);
  styled(rows.element, { height: `${height * Math.min(busy.length, THREADS_IN_VIEW)}px` });
  const section = panel(
    'Threads',
    h('span', 'faint', `the outer ${SPAN_LEVELS} levels of spans`),
    h('div', 'timeline', timeAxis(), rows.element),
  );
  section.classList.add('fitted');
  return section;
}
