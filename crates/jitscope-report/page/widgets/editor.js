// Links that open a place in the reader's editor. The browser remembers which that is.
import { run } from '../data/run.js';
import { h } from '../dom.js';

/** @typedef {(path: string, line: number, column: number) => string} UrlOf */

/** @type {(scheme: string) => UrlOf} */
const byPath = (scheme) => (path, line, column) =>
  `${scheme}://file/${encodeURI(path.replace(/^\//, '')).replace(/[?#]/g, encodeURIComponent)}:${line}:${column}`;
/** @type {(start: string, firstColumn?: number) => UrlOf} */
const byQuery =
  (start, firstColumn = 1) =>
  (path, line, column) =>
    `${start}${encodeURIComponent(path)}&line=${line}&column=${column - 1 + firstColumn}`;

const EDITORS = new Map([
  ['VS Code', byPath('vscode')],
  ['VSCodium', byPath('vscodium')],
  ['Cursor', byPath('cursor')],
  ['Zed', byPath('zed')],
  ['WebStorm', byQuery('webstorm://open?file=', 0)],
  ['IntelliJ IDEA', byQuery('idea://open?file=', 0)],
]);
const STORED_AS = 'jitscope-editor';

/** @param {(storage: Storage) => string | null | void} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    // A browser may deny a file its storage. The choice then lasts until the page is closed.
  }
}

const stored = withStorage((storage) => storage.getItem(STORED_AS)) ?? '';
let editor = EDITORS.has(stored) ? stored : 'VS Code';

/** @param {() => void} onChange */
export function editorChoice(onChange) {
  if (!run.scripts.some((script) => script.path)) return null;
  const options = [...EDITORS.keys()].map((name) => h('option', { selected: name === editor }, name));
  const select = h(
    'select',
    { id: 'editor', 'aria-label': 'Editor', title: 'The editor that links open' },
    options,
  );
  select.addEventListener('change', () => {
    editor = select.value;
    withStorage((storage) => storage.setItem(STORED_AS, editor));
    onChange();
  });
  return select;
}

/**
 * @param {number | null} script
 * @param {number[]} position Line and column.
 */
export function editorLink(script, [line, column]) {
  const path = script !== null && run.scripts[script].path;
  if (!path) return null;
  const href = EDITORS.get(editor)?.(path, line || 1, column || 1);
  return h('a', { class: 'edit', href, title: `Open ${path}:${line || 1} in ${editor}` }, 'Edit');
}

/** @param {import('../data/schema').Place | null} place */
export function editLink(place) {
  return place && editorLink(run.functions[place[0]].script, place.slice(1));
}
