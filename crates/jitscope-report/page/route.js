// All state is in the URL's fragment, as `#/view/id?name=value`.

/** These narrow the profile, so they follow the reader from view to view. */
const STICKY_PARAMS = ['range', 'isolate', 'callers'];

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
export function hrefWith(changes) {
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
 * Records what a widget has already shown.
 * @param {Record<string, string | number>} changes
 */
export function rememberParams(changes) {
  history.replaceState(null, '', hrefWith(changes));
}
