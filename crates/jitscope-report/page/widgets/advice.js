// The words of a finding, a site, a deopt or a stall.
import { h, withCode } from '../dom.js';

/** @param {import('../data/schema').Explained} thing */
export function advice({ cause, fix }) {
  return [cause && h('p', 'cause', withCode(cause)), fix && h('p', 'fix', h('b', '', 'Fix '), withCode(fix))];
}
