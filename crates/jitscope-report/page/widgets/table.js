// A table that sorts and filters, and keeps both in the URL.
import { h, panel, styled, withCode } from '../dom.js';
import { formatCount } from '../format.js';
import { param, rememberParams } from '../route.js';
import { matcherFor, searchBox } from './controls.js';
import { FlowingRows } from './flowing-rows.js';
import { Rows } from './rows.js';

const TABLE_ROW_HEIGHT = 24;

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {string} width A track of a CSS grid.
 * @property {boolean} [isMinor] Whether a narrow table does without it.
 * @property {(row: T) => string} [text] What it is sorted and filtered by.
 * @property {(row: T) => number} [number] What it is sorted by, greatest first.
 * @property {(row: T) => import('../dom.js').Child | import('../dom.js').Child[]} [cell]
 */

/**
 * @template T
 * @param {object} options
 * @param {string} options.title
 * @param {Column<T>[]} options.columns
 * @param {T[]} options.rows
 * @param {string} options.empty What to say if there are none.
 * @param {string} [options.key] Sets its parameters apart from those of other tables in the view.
 * @param {import('../dom.js').Child[]} [options.controls]
 * @param {string | null} [options.note]
 * @param {boolean} [options.wraps] Whether long texts take several lines.
 */
export function tablePanel({ title, columns, rows, empty, key = '', controls = [], note, wraps }) {
  const [sortParam, filterParam] = [`sort${key}`, `filter${key}`];
  let shown = rows;
  const render = (/** @type {number} */ index) =>
    h(
      'div',
      { role: 'row', 'aria-rowindex': index + 2 },
      columns.map((column) => tableCell(column, shown[index])),
    );
  const attributes = { role: 'rowgroup', 'aria-label': `Rows of ${title}` };
  const list = wraps ? new FlowingRows(attributes, render) : new Rows(attributes, TABLE_ROW_HEIGHT, render);
  const heads = columns.map((column) => {
    const button = h('button', '', column.title);
    button.addEventListener('click', () => {
      rememberParams({ [sortParam]: param(sortParam) === column.title ? `-${column.title}` : column.title });
      arrange();
    });
    return h('span', { role: 'columnheader', class: classesOf(column) }, button);
  });
  const table = h(
    'div',
    { class: 'table', role: 'table', 'aria-label': title },
    h('div', { role: 'row' }, heads),
    list.element,
  );
  const tracks = (/** @type {Column<T>[]} */ all) => all.map(({ width }) => `minmax(0, ${width})`).join(' ');
  styled(table, {
    '--columns': tracks(columns),
    '--main-columns': tracks(columns.filter((it) => !it.isMinor)),
  });
  table.classList.toggle('wide', columns.length > 5);
  const [count, message] = [h('span', { class: 'faint', role: 'status' }), h('p', 'remark')];

  function arrange() {
    const [filter, sort] = [param(filterParam), param(sortParam)];
    const matches = matcherFor(filter);
    shown = filter
      ? rows.filter((row) => matches(columns.map((column) => column.text?.(row)).join(' ')))
      : rows;
    const [sorted, reversed] = [
      columns.find((column) => column.title === sort.replace(/^-/, '')),
      sort.startsWith('-'),
    ];
    if (sorted) shown = sortedRows(shown, sorted, reversed);
    const order = !sorted?.number === reversed ? 'descending' : 'ascending';
    heads.forEach((head, index) => (head.ariaSort = columns[index] === sorted ? order : null));
    count.textContent = filter
      ? `${formatCount(shown.length)} of ${formatCount(rows.length)}`
      : formatCount(rows.length);
    const words = rows.length === 0 ? empty : shown.length === 0 ? 'Nothing matches the filter.' : note;
    message.replaceChildren(...(words ? withCode(words) : []));
    table.ariaRowCount = String(shown.length + 1);
    list.element.scrollTop = 0;
    list.fill(shown.length);
  }
  arrange();
  const tools = h('span', 'tools', controls, rows.length > 0 && searchBox(filterParam, 'Filter', arrange));
  const section = panel(title, [count, tools], message, rows.length > 0 && table);
  return styled(section, { '--rows': String(rows.length + (note ? 1 : 0)) });
}

/**
 * @template T
 * @param {Column<T>} column
 * @param {T} row
 */
function tableCell(column, row) {
  const { text, number, cell } = column;
  const content = cell ? cell(row) : number ? formatCount(number(row)) : text?.(row);
  return h('span', { role: 'cell', class: classesOf(column), title: text?.(row) }, content);
}

/** @param {{number?: unknown, isMinor?: boolean}} column */
function classesOf({ number, isMinor }) {
  return [number && 'number', isMinor && 'minor'].filter(Boolean).join(' ');
}

/**
 * @template T
 * @param {T[]} rows
 * @param {Column<T>} column
 * @param {boolean} reversed
 */
function sortedRows(rows, { text, number }, reversed) {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const keyed = rows.map((row) => ({ row, number: number?.(row) ?? 0, text: text?.(row) ?? '' }));
  keyed.sort((a, b) => (number ? b.number - a.number : compare(a.text, b.text)) * (reversed ? -1 : 1));
  return keyed.map(({ row }) => row);
}
