// The two files that hold what one thread has seen. src/types/gather.rs reads them.
//
// Each new fact is appended to the journal at once, and the counts are a file mapped into memory.
// So nothing has to be saved at the end, and no way of ending the process loses anything.
'use strict';

const { openSync, writeSync } = require('node:fs');
const { threadId } = require('node:worker_threads');
const { includes, slice } = require('./jitscope-captured.cjs');

const { stringify } = JSON;
const Cells = Float64Array;
const { ceil } = Math;
const { bigint: nanoseconds } = process.hrtime;
/** 64 KiB, which is a whole number of pages everywhere. */
const CHUNK_CELLS = 8192;

class Journal {
  /**
   * @param {string} folder
   * @param {import('./jitscope-types-engine.cjs').Engine} engine
   */
  constructor(folder, engine) {
    // The time keeps the threads in order, and apart from earlier ones with the same numbers.
    const stem = `${folder}/${slice(`${10n ** 20n + nanoseconds()}`, 1)}-${process.pid}-${threadId}`;
    this.engine = engine;
    this.countsFile = `${stem}.counts`;
    this.chunk = engine.mapCells(this.countsFile, CHUNK_CELLS);
    this.descriptor = openSync(`${stem}.journal`, 'ax');
    this.chunkStart = 0;
    this.chunkEnd = CHUNK_CELLS;
    /** The addon sets the first cell when it could not count a value. */
    this.missed = new Cells(this.chunk, 0, 1);
    this.nextCell = 1;
  }

  /**
   * @param {number} count
   * @returns {{cells: Float64Array, first: number}} Zeroed cells, and the number of the first.
   */
  allocate(count) {
    if (this.nextCell + count > this.chunkEnd) {
      const size = ceil(count / CHUNK_CELLS) * CHUNK_CELLS;
      this.chunk = this.engine.mapCells(this.countsFile, size);
      this.nextCell = this.chunkStart = this.chunkEnd;
      this.chunkEnd += size;
    }
    const first = this.nextCell;
    this.nextCell += count;
    return { cells: new Cells(this.chunk, (first - this.chunkStart) * Cells.BYTES_PER_ELEMENT, count), first };
  }

  /**
   * @param {'script' | 'type' | 'structure' | 'thinned'} kind
   * @param {string} fields As JSON, which is put together by hand so that no `toJSON` runs.
   */
  write(kind, fields) {
    writeSync(this.descriptor, `{"${kind}":{${fields}}}\n`);
  }
}

/**
 * A JSON string. Half of a surrogate pair, which UTF-8 cannot hold, becomes U+FFFD.
 * @param {string} text
 * @returns {string}
 */
function quote(text) {
  const json = stringify(text);
  if (!includes(json, '\\ud')) return json;
  let whole = '';
  for (let index = 0; index < json.length; index++) {
    const isEscape = json[index] === '\\';
    const isHalf = isEscape && json[index + 1] === 'u' && json[index + 2] === 'd';
    whole += isHalf ? '\ufffd' : slice(json, index, index + (isEscape ? 2 : 1));
    index += isHalf ? 5 : isEscape ? 1 : 0;
  }
  return whole;
}

module.exports = { Journal, quote };
