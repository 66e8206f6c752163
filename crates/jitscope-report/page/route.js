// All state is in the URL's fragment, as `#/view/id?name=value`.
import { h } from './dom.js';

/** These narrow the profile, so they follow the reader from view to view. */
const STICKY_PARAMS = ['range', 'isolate', 'builtins'];

let isPressed = false;
for (const name of ['pointerdown', 'pointerup', 'pointercancel'])
  addEventListener(name, () => (isPressed = name === 'pointerdown'), { capture: true });

export function currentRoute() {
  const [, view = '', id = '', query = ''] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { view, id: Number(id), params: new URLSearchParams(query) };
}

/** @param {string} name */
export function param(name) {
  return currentRoute().params.get(name) ?? '';
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} params An empty one is left out.
 */
export function hrefTo(path, params = {}) {
  const now = currentRoute().params;
  const all = { ...Object.fromEntries(STICKY_PARAMS.map((name) => [name, now.get(name) ?? ''])), ...params };
  const given = Object.entries(all).filter(([, value]) => value !== '');
  const query = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return `#/${path}${query && '?'}${query}`;
}

/** @param {Record<string, string | number>} changes */
function hrefWith(changes) {
  const path = location.hash.slice(2).split('?')[0];
  return hrefTo(path, { ...Object.fromEntries(currentRoute().params), ...changes });
}

/**
 * Takes a step that the back button undoes, and draws the view again.
 * @param {Record<string, string | number>} changes
 */
export function changeParams(changes) {
  location.hash = hrefWith(changes);
}

/**
 * The same for an input that is being left, perhaps by a click on a link. Drawing the view at once
 * would take that link from under the pointer.
 * @param {Record<string, string | number>} changes
 */
export function changeParamsAfterClick(changes) {
  const href = hrefWith(changes);
  history.pushState(null, '', href);
  refreshLinks();
  const redraw = () => setTimeout(() => location.hash === href && dispatchEvent(new Event('hashchange')));
  if (isPressed) addEventListener('pointerup', redraw, { once: true });
  else redraw();
}

/**
 * Records what a widget has already shown.
 * @param {Record<string, string | number>} changes
 */
export function rememberParams(changes) {
  history.replaceState(history.state, '', hrefWith(changes));
  refreshLinks();
}

/**
 * A link to this view with some parameters changed. It keeps whatever the others are by then.
 * @param {Record<string, string | number>} changes
 * @param {import('./dom.js').Child | import('./dom.js').Child[]} content
 * @param {Record<string, string | boolean>} [attributes]
 */
export function paramLink(changes, content, attributes) {
  return h('a', { ...attributes, href: hrefWith(changes), 'data-changes': JSON.stringify(changes) }, content);
}

function refreshLinks() {
  for (const link of document.querySelectorAll('a')) {
    const [path, query] = (link.getAttribute('href') ?? '').split('?');
    const { changes, ownRange } = link.dataset;
    if (changes) link.href = hrefWith(JSON.parse(changes));
    else if (path.startsWith('#/') && ownRange === undefined)
      link.href = hrefTo(path.slice(2), {
        ...Object.fromEntries(new URLSearchParams(query)),
        range: param('range'),
      });
  }
}
