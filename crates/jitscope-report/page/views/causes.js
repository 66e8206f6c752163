// One bar that divides the run by cause. Choosing a cause narrows the findings to it.
import { HUE_COUNT, hue } from '../colours.js';
import { run } from '../data/run.js';
import { h, panel, styled } from '../dom.js';
import { counted, formatShare } from '../format.js';
import { param, paramLink } from '../route.js';
import { swatch } from '../widgets/links.js';
import { wholeRunLink } from '../widgets/range.js';

const CAUSES_NAMED = 7;

/**
 * Causes come costliest first, so the ones that matter have colours of their own.
 * @param {number} cause
 */
export function causeColour(cause) {
  return cause < HUE_COUNT ? hue(cause) : '--engine';
}

/** @param {import('../data/blames.js').Blames} blames */
export function causesPanel({ byCause, total }) {
  const causes = [...byCause.keys()]
    .filter((cause) => byCause[cause] > 0)
    .sort((a, b) => byCause[b] - byCause[a]);
  /** @type {(cause: number, attributes: Record<string, string>, content: import('../dom.js').Child[]) => HTMLElement} */
  const link = (cause, attributes, content) => {
    const isChosen = param('cause') === String(cause);
    return paramLink({ cause: isChosen ? '' : cause }, content, {
      ...attributes,
      'aria-current': isChosen && 'true',
    });
  };
  const segment = (/** @type {number} */ cause) => {
    const title = `${formatShare(byCause[cause], total)} ${run.causes[cause]}`;
    const element = link(cause, { title, 'aria-label': title, tabindex: '-1' }, [h('span', '', title)]);
    return styled(element, { 'flex-grow': String(byCause[cause]), background: `var(${causeColour(cause)})` });
  };
  const entry = (/** @type {number} */ cause) =>
    link(cause, { class: 'entry' }, [
      swatch(causeColour(cause)),
      h('b', '', formatShare(byCause[cause], total)),
      run.causes[cause],
    ]);
  const rest = param('causes') ? [] : causes.slice(CAUSES_NAMED);
  const restTicks = rest.reduce((sum, cause) => sum + byCause[cause], 0);
  const more =
    rest.length > 0
      ? paramLink(
          { causes: 'all' },
          `${formatShare(restTicks, total)} in ${counted(rest.length, 'other cause')}`,
        )
      : causes.length > CAUSES_NAMED && paramLink({ causes: '' }, 'Fewer');
  const section = panel(
    'Time by cause',
    [h('span', 'faint', counted(total, 'tick')), h('span', 'tools', wholeRunLink())],
    h('div', 'causes', causes.map(segment)),
    h('p', 'legend', h('span', '', causes.slice(0, causes.length - rest.length).map(entry), more)),
  );
  section.classList.add('fitted');
  return section;
}
