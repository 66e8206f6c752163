// The boxes that choose a part of the run.
import { chosenSlices, isNarrowed } from '../data/profile.js';
import { run } from '../data/run.js';
import { h } from '../dom.js';
import { changeParamsAfterClick, param, paramLink } from '../route.js';

/** @param {[number, number]} slices */
export function rangeParam([from, to]) {
  const isWhole = to <= from || (from <= 0 && to >= run.slices);
  return isWhole ? '' : `${Math.max(from, 0) * run.sliceMs}-${Math.min(to, run.slices) * run.sliceMs}`;
}

export function wholeRunLink() {
  return isNarrowed() && paramLink({ range: '', isolate: '' }, 'Show the whole run');
}

/** They take effect on Enter, or when the focus leaves both. */
export function rangeBoxes() {
  const inputs = chosenSlices().map((slice, end) => {
    const [id, label] = end ? ['range-to', 'To, in milliseconds'] : ['range-from', 'From, in milliseconds'];
    return h('input', {
      type: 'number',
      id,
      'aria-label': label,
      min: 0,
      step: 'any',
      value: slice * run.sliceMs,
    });
  });
  const boxes = h('span', 'range', inputs[0], 'to', inputs[1], 'ms');
  let isEdited = false;
  const apply = () => {
    if (!isEdited) return;
    const from = Math.floor(Number(inputs[0].value) / run.sliceMs);
    const to =
      inputs[1].value === ''
        ? run.slices
        : Math.min(run.slices, Math.ceil(Number(inputs[1].value) / run.sliceMs));
    inputs[0].setCustomValidity(from < to ? '' : 'From must lie before To, and within the run.');
    if (from >= to) return;
    isEdited = false;
    if (rangeParam([from, to]) !== param('range')) changeParamsAfterClick({ range: rangeParam([from, to]) });
  };
  boxes.addEventListener('input', () => (isEdited = true));
  boxes.addEventListener(
    'focusout',
    ({ relatedTarget }) => inputs.some((it) => it === relatedTarget) || apply(),
  );
  boxes.addEventListener('keydown', ({ key }) => {
    if (key !== 'Enter') return;
    apply();
    inputs[0].reportValidity();
  });
  return boxes;
}
