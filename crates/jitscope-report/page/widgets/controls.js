// Inputs whose value is a parameter of the URL.
import { h } from '../dom.js';
import { changeParams, param, rememberParams } from '../route.js';

/**
 * @param {string} name
 * @param {string} label
 */
export function checkbox(name, label) {
  const input = h('input', { type: 'checkbox', id: `param-${name}`, checked: param(name) !== '' });
  input.addEventListener('change', () => changeParams({ [name]: input.checked ? 1 : '' }));
  return h('label', '', input, label);
}

export function builtinsCheckbox() {
  return checkbox('builtins', 'Show builtins apart');
}

/**
 * @param {string} name
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {Record<string, string>} [reset] The parameters that a choice outdates.
 */
export function choice(name, label, options, reset) {
  const buttons = options.map(([value, text]) => {
    const button = h(
      'button',
      { id: `param-${name}-${value}`, 'aria-pressed': String(param(name) === value) },
      text,
    );
    button.addEventListener('click', () => changeParams({ ...reset, [name]: value }));
    return button;
  });
  return h('span', { class: 'choice', role: 'group', 'aria-label': label }, buttons);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {() => void} onChange
 */
export function searchBox(name, label, onChange) {
  const input = h('input', {
    type: 'search',
    id: `param-${name}`,
    placeholder: label,
    'aria-label': label,
    value: param(name),
  });
  input.addEventListener('input', () => {
    rememberParams({ [name]: input.value });
    onChange();
  });
  return input;
}

/**
 * Tells whether a text holds every word of a search, in any case.
 * @param {string} search
 */
export function matcherFor(search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {string} */ text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}
