// What each isolate did over time. Dragging on it narrows the profile.
import { ACTIVITIES, FIRST_APART_ACTIVITY, GC_ACTIVITY, tierColour } from '../colours.js';
import { chosenProfile, chosenSlices } from '../data/profile.js';
import { run } from '../data/run.js';
import { withoutFolders } from '../data/scripts.js';
import { stacks } from '../data/tree.js';
import { h, panel, remark, styled } from '../dom.js';
import { counted, formatShare, formatTime } from '../format.js';
import { changeParams, hrefTo, param, paramLink } from '../route.js';
import { drawLabel, liveCanvas } from './canvas.js';
import { builtinsCheckbox } from './controls.js';
import { swatch } from './links.js';
import { rangeBoxes, rangeParam, wholeRunLink } from './range.js';
import { Rows } from './rows.js';

/** Each lane's top and height. `style/widgets.css` lines the labels up with them. */
const LANES = { state: [2, 30], tier: [34, 14], gc: [50, 10], deopts: [62, 10] };
const ISOLATE_HEIGHT = 76;

export function timelinePanel(isolatesInView = 2.4) {
  const profile = chosenProfile();
  if (run.remarks.ticks) return h('section', 'panel fitted', remark(run.remarks.ticks));
  const rows = new Rows({ role: 'list', 'aria-label': `${run.threadNoun}s` }, ISOLATE_HEIGHT, isolateRow);
  rows.fill(run.isolates.length);
  styled(rows.element, { height: `${ISOLATE_HEIGHT * Math.min(run.isolates.length, isolatesInView)}px` });
  if (param('isolate'))
    requestAnimationFrame(() => (rows.element.scrollTop = (Number(param('isolate')) - 1) * ISOLATE_HEIGHT));
  const chart = h('div', 'timeline', timeAxis(), rows.element);
  letDrag(chart);

  const activities = ACTIVITIES.map(({ name, colour }, index) => {
    const ticks = profile.byActivity[index];
    const figure = index < FIRST_APART_ACTIVITY ? profile.share(ticks) : `${counted(ticks, 'tick')}, apart`;
    return ticks > 0 && legendEntry(colour, name, figure);
  });
  const tiers = profile.byTier.map(
    (ticks, tier) =>
      tier > 0 &&
      ticks > 0 &&
      legendEntry(tierColour(tier), run.tiers[tier], formatShare(ticks, profile.programTicks)),
  );
  const legend = h(
    'p',
    'legend',
    h('span', '', activities),
    h('span', '', tiers, Boolean(run.eventLoops?.stalls.length) && legendEntry('--cost', 'stall')),
  );
  const section = panel(
    'Timeline',
    [
      h(
        'span',
        'faint',
        counted(
          profile.byActivity.reduce((sum, ticks) => sum + ticks),
          'tick',
        ),
      ),
      rangeTools(),
    ],
    chart,
    legend,
  );
  section.classList.add('fitted');
  return section;
}

/**
 * @param {string} colour
 * @param {string} name
 * @param {string} [figure]
 */
export function legendEntry(colour, name, figure) {
  return h('span', 'entry', swatch(colour), name, figure && h('b', '', figure));
}

export function timeAxis() {
  const whole = run.slices * run.sliceMs;
  const unit = 10 ** Math.floor(Math.log10(whole / 10));
  const step = unit * ([1, 2, 5].find((digit) => digit * unit * 10 >= whole) ?? 10);
  const times = Array.from({ length: Math.ceil((0.96 * whole) / step) }, (_, index) => index * step);
  return h(
    'div',
    'axis',
    times.map((ms) => styled(h('span', '', formatTime(ms)), { left: `${(100 * ms) / whole}%` })),
  );
}

function rangeTools() {
  return h(
    'span',
    'tools',
    wholeRunLink() || h('span', 'faint', 'Drag to narrow'),
    rangeBoxes(),
    builtinsCheckbox(),
  );
}

/** @param {HTMLElement} chart */
function letDrag(chart) {
  const shade = (/** @type {number[]} */ [from, to]) =>
    styled(chart, { '--from': `${(100 * from) / run.slices}%`, '--to': `${(100 * to) / run.slices}%` });
  shade(chosenSlices());
  chart.addEventListener('pointerdown', (down) => {
    if (!(down.target instanceof HTMLCanvasElement) || down.button !== 0) return;
    const { left, width } = down.target.getBoundingClientRect();
    const sliceAt = (/** @type {PointerEvent} */ event) =>
      Math.round(((event.clientX - left) / width) * run.slices);
    const dragged = (/** @type {PointerEvent} */ event) =>
      [sliceAt(down), sliceAt(event)].sort((a, b) => a - b);
    chart.setPointerCapture(down.pointerId);
    chart.onpointermove = (event) => shade(dragged(event));
    chart.onlostpointercapture = () => {
      chart.onpointermove = chart.onpointerup = null;
      shade(chosenSlices());
    };
    chart.onpointerup = (up) => {
      const [from, to] = dragged(up);
      changeParams({ range: Math.abs(up.clientX - down.clientX) < 3 ? '' : rangeParam([from, to]) });
    };
  });
}

/** @param {number} index */
function isolateRow(index) {
  const { name, pid, engine } = run.isolates[index];
  const isChosen = param('isolate') === String(index + 1);
  const title =
    run.isolates.length > 1
      ? paramLink({ isolate: isChosen ? '' : index + 1 }, withoutFolders(name), {
          title: isChosen ? `Show all ${run.threadNoun}s` : `Show only this ${run.threadNoun}`,
        })
      : withoutFolders(name);
  const { canvas } = liveCanvas({ role: 'img', 'aria-label': `${name} over time` }, (surface) =>
    drawIsolate(surface, index),
  );
  return h(
    'div',
    { role: 'listitem', class: `isolate ${param('isolate') && !isChosen ? 'left-out' : ''}` },
    h(
      'div',
      { title: [name, engine].filter(Boolean).join(', ') },
      h('b', '', title),
      pid !== null && h('div', 'faint', `pid ${pid}`),
    ),
    h(
      'div',
      'lanes faint',
      ['state', 'tier', 'GC', 'deopts'].map((lane) => h('span', '', lane)),
    ),
    h('div', 'track', canvas, stallMarks(index)),
  );
}

/** @param {number} index Of an isolate. */
function stallMarks(index) {
  const percent = (/** @type {number} */ ms) => `${(100 * ms) / (run.slices * run.sliceMs)}%`;
  return (run.eventLoops?.stalls ?? []).map(({ isolate, start, duration, request, title }, stall) => {
    const label = `Stall of ${formatTime(duration)}: ${[request, title].filter(Boolean).join(', ')}`;
    const mark = h('a', {
      class: 'stall',
      href: hrefTo(`stall/${stall}`),
      title: label,
      'aria-label': label,
      tabindex: -1,
    });
    return isolate === index && styled(mark, { left: percent(start), width: percent(duration) });
  });
}

/**
 * @param {import('./canvas.js').Surface} surface
 * @param {number} index
 */
function drawIsolate({ pen, width, fillWith }, index) {
  const [isolate, samples] = [run.isolates[index], stacks.samples[index]];
  // A bar needs a few ticks to have a shape, and a few pixels to show it.
  const perBar = Math.ceil(Math.max((4 * (isolate.interval ?? 1)) / run.sliceMs, (3 * run.slices) / width));
  const bars = Array.from({ length: Math.ceil(run.slices / perBar) }, () => ({
    activities: ACTIVITIES.map(() => 0),
    tiers: run.tiers.map(() => 0),
    ticks: 0,
  }));
  for (let i = 0; i < samples.length; i++) {
    const bar = bars[Math.floor(samples.slice[i] / perBar)];
    bar.activities[samples.activity[i]] += samples.ticks[i];
    bar.tiers[samples.tier[i]] += samples.tier[i] && samples.ticks[i];
    bar.ticks += samples.ticks[i];
  }
  const counts = bars.map((bar) => bar.ticks).filter(Boolean);
  const full = counts.sort((a, b) => a - b)[Math.floor(0.75 * counts.length)];
  const x = (/** @type {number} */ slice) => Math.round((slice * width) / run.slices);
  fillWith('--lane');
  const [start, end] = [x(isolate.start / run.sliceMs), x(isolate.end / run.sliceMs + 1)];
  for (const [top, height] of Object.values(LANES)) pen.fillRect(start, top, end - start, height);
  bars.forEach(({ activities, tiers, ticks }, bar) => {
    /** @type {(lane: number[], parts: number[], colourOf: (part: number) => string) => void} */
    const pile = ([top, height], parts, colourOf) => {
      let bottom = top + height;
      parts.forEach((count, part) => {
        const tall = (height * count) / Math.max(full, ticks);
        fillWith(colourOf(part));
        pen.fillRect(x(bar * perBar), (bottom -= tall), x((bar + 1) * perBar) - x(bar * perBar), tall);
      });
    };
    pile(LANES.state, activities, (activity) => ACTIVITIES[activity].colour);
    pile(LANES.tier, tiers, tierColour);
    pile(LANES.gc, [activities[GC_ACTIVITY]], () => '--gc');
  });
  const unsampled = (samples.length > 0 ? x(samples.slice[0]) : end) - start;
  fillWith('--faint');
  if (unsampled > 90) drawLabel(pen, 'not sampled', [start, LANES.state[0], unsampled, LANES.state[1]]);
  fillWith('--deopt');
  for (const [slice] of isolate.deopts) pen.fillRect(x(slice), LANES.deopts[0], 1.5, LANES.deopts[1]);
}
