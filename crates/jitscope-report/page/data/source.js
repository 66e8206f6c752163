// A script's text, as rows. A row is a line, or a piece of a minified one.
import { hasBlock, unpackText } from './blocks.js';
import { run } from './run.js';
import { tokenize } from './tokens.js';

const LONGEST_WHOLE_LINE = 600;
/** About what fits the source's panel, which takes all the width of a phone and otherwise over half. */
const PIECE_LENGTH = Math.max(30, Math.floor(((innerWidth > 760 ? 0.56 : 1) * innerWidth - 140) / 7.3));
const WORD_START = /[\w$]{1,20}$/;

export class Source {
  #text;
  #firstColumn;
  /** @type {number[]} */
  #starts = [];
  /** @type {number[]} */
  #lines = [];
  /** @type {number[]} */
  #columns = [];
  /** What is open at the start of each row, as far as that has been worked out. */
  #open = [''];

  /**
   * @param {string} text
   * @param {{firstLine: number, firstColumn: number}} script
   */
  constructor(text, { firstLine, firstColumn }) {
    this.#text = text;
    this.#firstColumn = firstColumn;
    const lineEnd = /\r\n|[\n\r\u2028\u2029]/g;
    for (let line = firstLine, start = 0; start <= text.length; line++) {
      const next = lineEnd.test(text) ? lineEnd.lastIndex : text.length + 1;
      const step = next - start > LONGEST_WHOLE_LINE ? PIECE_LENGTH : Infinity;
      for (let at = start; at < next; at = this.#pieceEnd(at + step, next)) {
        this.#starts.push(at);
        this.#lines.push(line);
        this.#columns.push(at - start + (start === 0 ? this.#firstColumn : 1));
      }
      start = next;
    }
  }

  get rowCount() {
    return this.#starts.length;
  }

  /**
   * @param {number} line
   * @param {number} column
   */
  rowAt(line, column) {
    let [low, high] = [0, this.rowCount - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#lines[middle] - line || this.#columns[middle] - Math.max(column, 1)) <= 0) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** @param {number} index */
  row(index) {
    const text = this.#rowText(index);
    const isPiece = this.#lines[index - 1] === this.#lines[index];
    const { tokens } = tokenize(text, this.#openAt(index));
    return { text, tokens, isPiece, line: this.#lines[index], column: this.#columns[index] };
  }

  /**
   * A row, with the pieces of its line that come just before and after it.
   * @param {number} index
   */
  rowInContext(index) {
    const pieces = [-1, 0, 1, 2]
      .map((step) => index + step)
      .filter((it) => this.#lines[it] === this.#lines[index]);
    const text = pieces.map((it) => this.#rowText(it)).join('');
    const { tokens } = tokenize(text, this.#openAt(pieces[0]));
    return { ...this.row(pieces[0]), text, tokens, isPiece: false };
  }

  /**
   * A word goes to the next piece whole, so that it can be marked.
   * @param {number} latest
   * @param {number} lineEnd
   */
  #pieceEnd(latest, lineEnd) {
    return latest >= lineEnd
      ? latest
      : latest - (WORD_START.exec(this.#text.slice(latest - 20, latest))?.[0].length ?? 0);
  }

  /** @param {number} index */
  #rowText(index) {
    return this.#text.slice(this.#starts[index], this.#starts[index + 1]).replace(/[\n\r\u2028\u2029]+$/, '');
  }

  /** @param {number} index */
  #openAt(index) {
    for (let row = this.#open.length - 1; row < index; row++) {
      const [before, text] = [this.#open[row], this.#text.slice(this.#starts[row], this.#starts[row + 1])];
      const goesOn = this.#lines[row + 1] === this.#lines[row];
      const mayMatter = goesOn || before !== '' || text.includes('`') || text.includes('/*');
      const open = mayMatter ? tokenize(text, before).open : '';
      this.#open.push(goesOn || open === '`' || open === '/*' ? open : '');
    }
    return this.#open[index];
  }
}

/** @type {Map<number, Promise<Source>>} */
const loadedSources = new Map();

/** @param {number} script */
export function loadSource(script) {
  if (!loadedSources.has(script) && hasBlock(`source-${script}`)) {
    loadedSources.set(
      script,
      unpackText(`source-${script}`).then((text) => new Source(text, run.scripts[script])),
    );
  }
  return loadedSources.get(script);
}

export function sourcesLoaded() {
  return Promise.all(loadedSources.values());
}

export function whyNoSource() {
  return run.sourcesLeftOut
    ? 'The source text was left out of this page.'
    : 'No source text: the input has none for this script, or nothing in it was sampled.';
}
