// Just enough of JavaScript's grammar to colour it a row at a time. It serves for similar languages too.
import { run } from './run.js';

/** @typedef {{kind: string, start: number, end: number}} Token */

const JAVASCRIPT_KEYWORDS = `async await break case catch class const continue default delete do else export extends
  false finally for function if import in instanceof interface let new null of return static super switch this throw
  true try typeof undefined var void while yield`;
const OTHER_KEYWORDS = 'and def elif end fn fun func local loop match nil not or self then';
const KEYWORDS = new Set(`${JAVASCRIPT_KEYWORDS} ${run.isJavascript ? '' : OTHER_KEYWORDS}`.split(/\s+/));
const TOKEN_START = /\/\/|\/\*|["'`/]|\d[\w.]*|[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
const BEFORE_A_REGEXP = /(^|[(,=:[!&|?{;>]|return)\s*$/;
const REGEXP_REST = /(?:[^\\/[]|\\.|\[(?:[^\\\]]|\\.)*\])+\/\w*/y;
/** By what opened it, the rest of a comment or string. */
const CLOSERS = new Map([
  ['//', /(?!)/y],
  ['/*', /.*?\*\//y],
  ...[...'"\'`'].map(
    (quote) => /** @type {const} */ ([quote, new RegExp(`(?:[^\\\\${quote}]|\\\\.)*${quote}`, 'y')]),
  ),
]);

/**
 * @param {string} text
 * @param {string} open What opened the comment or string that the text starts in, if any.
 * @returns {{tokens: Token[], open: string}} With what is still open at its end.
 */
export function tokenize(text, open) {
  const tokens = [];
  for (let start = 0, end = 0; ;) {
    const closer = CLOSERS.get(open);
    if (closer) {
      closer.lastIndex = end;
      const isClosed = closer.test(text);
      end = isClosed ? closer.lastIndex : text.length;
      tokens.push({ kind: open.length === 2 ? 'comment' : 'string', start, end });
      if (!isClosed) return { tokens, open };
    }
    TOKEN_START.lastIndex = end;
    const match = TOKEN_START.exec(text);
    if (!match) return { tokens, open: '' };
    const word = match[0];
    [start, end, open] = [match.index, TOKEN_START.lastIndex, CLOSERS.has(word) ? word : ''];
    REGEXP_REST.lastIndex = end;
    if (
      word === '/' &&
      BEFORE_A_REGEXP.test(text.slice(Math.max(0, start - 12), start)) &&
      REGEXP_REST.test(text)
    ) {
      tokens.push({ kind: 'string', start, end: (end = REGEXP_REST.lastIndex) });
    } else if (KEYWORDS.has(word) && text[start - 1] !== '.') {
      tokens.push({ kind: 'keyword', start, end });
    } else if (word[0] >= '0' && word[0] <= '9') {
      tokens.push({ kind: 'literal', start, end });
    }
  }
}
