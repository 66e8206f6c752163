// Source text: a whole script, or the few lines around a place.
import { isNarrowed, shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { loadSource, whyNoSource } from '../data/source.js';
import { h, panel, remark, styled } from '../dom.js';
import { param } from '../route.js';
import { editorLink } from './editor.js';
import { annotationsOf, markedText } from './marks.js';
import { Rows } from './rows.js';

const SOURCE_ROW_HEIGHT = 20;

/**
 * Opens at the URL's `at`, if it has one.
 * @param {number} script
 * @param {number[]} start Line and column.
 */
export function sourcePanel(script, start) {
  const [line, column = 0] = param('at') ? param('at').split('.').map(Number) : start;
  const scope = isNarrowed() ? 'over the whole run' : 'with the builtins that it called';
  const section = panel('Source', [
    h('span', 'faint', `time on each line, ${scope}`),
    h('span', 'tools', editorLink(script, [line, column])),
  ]);
  const loading = loadSource(script);
  if (!loading) section.append(h('p', 'remark', whyNoSource()));
  loading?.then((source) => {
    const lines = annotationsOf(script);
    const most = [...lines].reduce((most, [number, { ticks }]) => Math.max(most, number && ticks), 1);
    const target = source.rowAt(line, column);
    const rows = new Rows(
      { class: 'listing', role: 'list', 'aria-label': 'Source lines' },
      SOURCE_ROW_HEIGHT,
      (index) => {
        const row = source.row(index);
        const { ticks = 0, marks = [] } = lines.get(row.line) ?? {};
        const cost = h('span', 'heat', ticks > 0 && !row.isPiece && shareOfRun(ticks));
        styled(cost, { '--heat': String(row.isPiece ? 0 : Math.sqrt(ticks / most)) });
        const gutter = h('span', 'gutter', cost, h('span', 'faint', row.isPiece ? '↪' : String(row.line)));
        return h(
          'div',
          { role: 'listitem', class: index === target && 'target' },
          gutter,
          h('code', '', markedText(row, index === target && column > 0 ? [...marks, markAt(column)] : marks)),
        );
      },
    );
    section.append(rows.element);
    rows.fill(source.rowCount);
    rows.reveal(target);
    const marks = [...rows.element.querySelectorAll('.target .mark')];
    bringIntoView(
      rows.element,
      marks.find((mark) => mark.getAttribute('data-column') === String(column)),
    );
  });
  return section;
}

/**
 * @param {import('../data/schema').Place | null} place
 * @param {number} around How many rows to show on each side.
 */
export function excerpt(place, around) {
  const script = place && run.functions[place[0]].script;
  if (!place || script === null || place[1] === 0) return null;
  const loading = loadSource(script);
  if (!loading) return around > 0 ? remark(whyNoSource()) : null;
  const block = styled(h('div', 'excerpt'), { 'min-height': `${SOURCE_ROW_HEIGHT}px` });
  loading.then((source) => {
    const [, line, column] = place;
    const target = source.rowAt(line, column);
    // The rows around a piece of a minified line are only more of that line.
    const reach = source.row(target).isPiece ? 0 : around;
    const rows = [];
    for (
      let index = Math.max(0, target - reach);
      index <= Math.min(source.rowCount - 1, target + reach);
      index++
    ) {
      rows.push({
        ...(reach > 0 ? source.row(index) : source.rowInContext(index)),
        isTarget: index === target,
      });
    }
    const indent = Math.min(
      ...rows.map(({ text }) => text.search(/\S/)).filter((it) => it >= 0),
      column || Infinity,
    );
    for (const row of rows) {
      const marks = row.isTarget && column > 0 ? [markAt(column)] : [];
      const code = styled(h('code', '', markedText(row, marks)), { 'margin-left': `${-indent}ch` });
      block.append(
        h('div', '', h('span', 'faint', row.isPiece && !row.isTarget ? '↪' : String(row.line)), code),
      );
    }
    new ResizeObserver(() => bringIntoView(block, block.querySelector('.mark'))).observe(block);
  });
  return block;
}

/** @param {number} column */
function markAt(column) {
  return { column, kind: 'here', title: '' };
}

/**
 * Scrolls sideways, if the mark and what follows it would lie past the edge.
 * @param {HTMLElement} scroller
 * @param {Element | null | undefined} mark
 */
function bringIntoView(scroller, mark) {
  if (!mark) return;
  scroller.scrollLeft = 0;
  const [{ left, width }, marked] = [scroller.getBoundingClientRect(), mark.getBoundingClientRect()];
  if (marked.right - left > 0.85 * width) scroller.scrollLeft = marked.left - left - 0.45 * width;
}
