// Where the reader was in each entry of the browser's history, for the back button.
import { sourcesLoaded } from './data/source.js';

/** @typedef {{scrolls: number[][], focus: string | undefined, nth: number}} Spot */

/** @type {Map<number, Spot>} */
const spots = new Map();
let shownEntry = 0;

const scrollers = () => [document.documentElement, ...document.querySelectorAll('.rows, .scrolls, .flame')];

/**
 * What picks out an element again once its view has been drawn anew.
 * @param {Element | null} element
 */
function selectorOf(element) {
  if (!element || !element.closest('main, .top')) return undefined;
  if (element.id) return `#${CSS.escape(element.id)}`;
  const row = element.closest('[data-row]')?.getAttribute('data-row');
  const [panel, href] = [element.closest('.panel')?.ariaLabel, element.getAttribute('href')];
  if (!href && !element.hasAttribute('data-row')) return undefined;
  const parts = [panel && `[aria-label="${CSS.escape(panel)}"]`, row && `[data-row="${row}"]`, href && 'a'];
  return parts.filter(Boolean).join(' ');
}

/** Call it before a view is taken down. */
export function saveSpot() {
  const focus = selectorOf(document.activeElement);
  const nth = focus
    ? [...document.querySelectorAll(focus)].findIndex((it) => it === document.activeElement)
    : 0;
  spots.set(shownEntry, { scrolls: scrollers().map((it) => [it.scrollLeft, it.scrollTop]), focus, nth });
}

/**
 * Call it once a view is in place. A new entry for the same view keeps only the focus.
 * @param {boolean} isSameView
 */
export async function restoreSpot(isSameView) {
  const before = spots.get(shownEntry);
  if (!history.state) history.replaceState({ entry: Math.random() }, '');
  const entry = (shownEntry = history.state.entry);
  const known = spots.get(entry);
  const { focus, nth = 0 } =
    known ?? (isSameView || before?.focus?.startsWith('#') ? before : undefined) ?? {};
  const giveFocus = () => {
    const element = (focus && document.querySelectorAll(focus)[nth]) || document.querySelector('main');
    if (element instanceof HTMLElement) element.focus({ preventScroll: true });
  };
  giveFocus();
  if (!known && !isSameView) scrollTo(0, 0);
  if (!known && document.activeElement?.tagName !== 'MAIN') return;

  // Lists get their rows when they are first laid out, and the flame graph its height.
  await sourcesLoaded();
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  if (entry !== shownEntry) return;
  scrollers().forEach((element, index) => {
    const [left, top] = known?.scrolls[index] ?? [element.scrollLeft, element.scrollTop];
    element.scrollTo(left, top);
    element.dispatchEvent(new Event('scroll'));
  });
  if (known || document.activeElement?.tagName === 'MAIN') giveFocus();
}

history.scrollRestoration = 'manual';
