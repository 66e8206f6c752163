// Source text: a whole script, or the few lines around a place.
import { isNarrowed, shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { loadSource, whyNoSource } from '../data/source.js';
import { h, panel, remark, styled } from '../dom.js';
import { param } from '../route.js';
import { annotationsOf, markedText } from './marks.js';
import { Rows } from './rows.js';

const SOURCE_ROW_HEIGHT = 20;
/** An excerpt starts this many columns before its mark, at most. */
const EXCERPT_LEAD = 44;

/**
 * Opens at the URL's `at`, if it has one.
 * @param {number} script
 * @param {number[]} start Line and column.
 */
export function sourcePanel(script, start) {
  const [line, column = 0] = param('at') ? param('at').split('.').map(Number) : start;
  const scope = isNarrowed() ? 'over the whole run' : 'with the builtins that it called';
  const section = panel('Source', h('span', 'faint', `time on each line, ${scope}`));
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
          h('code', '', markedText(row, marks)),
        );
      },
    );
    section.append(rows.element);
    rows.fill(source.rowCount);
    rows.reveal(target);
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
    const marked = source.row(target);
    const shift = around > 0 ? 0 : Math.max(marked.text.search(/\S/), column - marked.column - EXCERPT_LEAD);
    for (
      let index = Math.max(0, target - around);
      index <= Math.min(source.rowCount - 1, target + around);
      index++
    ) {
      const row = source.row(index);
      const marks = index === target && column > 0 ? [{ column, kind: 'here', title: '' }] : [];
      const code = styled(h('code', '', markedText(row, marks)), { 'text-indent': `${-shift}ch` });
      block.append(
        h('div', '', h('span', 'faint', row.isPiece && index !== target ? '↪' : String(row.line)), code),
      );
    }
  });
  return block;
}
