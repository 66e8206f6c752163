// A figure on a bar that shows its part of a whole.
import { h, styled } from '../dom.js';

/**
 * @param {string} text
 * @param {number} part
 * @param {number} whole
 */
export function meter(text, part, whole) {
  return styled(h('span', 'meter self', text), { '--share': `${(100 * part) / (whole || 1)}%` });
}
