// Counts the types that pass each site.
//
// A probe counts the commonest primitives itself. Any other value goes to the addon, which counts
// it if that site has seen its shape before. Only the rest come here to be named.
//
// The program may have replaced any built-in method, even with rewritten code. So nothing that a
// probe can reach calls a method or an iterator that it did not take at start-up.
'use strict';

const { isProxy } = require('node:util').types;
const { Journal, quote } = require('./jitscope-types-journal.cjs');
const { basesOf, describe, nameOf } = require('./jitscope-types-values.cjs');

const { create, hasOwn } = Object;
const { toStringTag } = Symbol;
const StackOverflow = RangeError;

/** The addon keeps a site in 20 bits. */
const MOST_SITES = 2 ** 20;
/** A slot of the library holds these, the primitives and the one for all others. */
const MOST_TYPES_AT_A_SITE = 250;
const ANY_OTHER_TYPE = '(any)';
const MOST_STRUCTURES = 32;
/** Structure is read from this many values, and then each time their number has grown by a quarter. */
const FIRST_SAMPLES = 16;
const SAMPLE_GROWTH = 1.25;
const PRIMITIVES = ['number', 'string', 'boolean', 'undefined', 'null'];
const KINDS = PRIMITIVES.length;
/** A tally's cells: how many values it has, and at which number the addon hands one over. */
const [COUNT, DUE] = [0, 1];

/** @typedef {{cells: Float64Array, index: number, number: number}} ProbeCell Where a probe counts a primitive. */
/** @typedef {<T>(site: number, value: T) => T} Probe */

/**
 * @typedef {object} Tally One type at one site.
 * @property {number} site
 * @property {string} name
 * @property {Float64Array} cells
 * @property {number} firstCell
 * @property {ProbeCell | undefined} probeCell
 * @property {number} nextSample
 * @property {Record<string, boolean> | undefined} structures Those that are in the journal.
 * @property {number} structureCount
 * @property {boolean} isListed It is in `seen`.
 */

class Probes {
  /**
   * @param {string} folder
   * @param {import('./jitscope-types-engine.cjs').Engine} engine
   * @param {import('./jitscope-types.cjs').Note} note
   */
  constructor(folder, engine, note) {
    this.folder = folder;
    this.engine = engine;
    this.note = note;
    this.siteCount = 0;
    /** @type {Record<number, {tallies: Record<string, Tally>, size: number}>} */
    this.sites = create(null);
    /** @type {Tally[]} Those that have grown since `takeSeen`, in the order in which they first did. */
    this.seen = [];
    this.hasFailed = false;
    /** @type {Journal | undefined} */
    this.opened = undefined;
  }

  /** A thread that runs no rewritten code leaves no files. */
  get journal() {
    return (this.opened ??= new Journal(this.folder, this.engine));
  }

  /**
   * @param {string} name
   * @param {string} key
   * @param {number} sites
   */
  addScript(name, key, sites) {
    const firstSite = this.siteCount;
    if (firstSite + sites > MOST_SITES) throw new Error(`its thread has ${MOST_SITES} probes already`);
    const { journal } = this;
    const { count } = this.engine;
    const { cells, first: firstCell } = journal.allocate(sites * KINDS);
    journal.write('script', `"name":${quote(name)},"key":"${key}"`);
    this.siteCount += sites;
    const { isCounted } = journal;

    /** @type {(site: number, value: unknown) => void} */
    const addValue = (site, value) => {
      try {
        if (!this.hasFailed) this.addValue(firstSite + site, value);
      } catch (error) {
        this.fail(error);
      }
    };
    /** @param {number} index */
    const addPrimitive = (index) => {
      try {
        const kind = index % KINDS;
        const probeCell = { cells, index, number: firstCell + index };
        this.tally(firstSite + (index - kind) / KINDS, PRIMITIVES[kind], undefined, probeCell);
      } catch (error) {
        if (error instanceof StackOverflow) cells[index] = 0;
        this.fail(error);
      }
    };

    /** @type {Probe} */
    const probe = (site, value) => {
      let index = site * KINDS;
      if (typeof value === 'number');
      else if (typeof value === 'string') index += 1;
      else if (typeof value === 'boolean') index += 2;
      else if (value === undefined) index += 3;
      else if (value === null) index += 4;
      else {
        count(firstSite + site, value);
        if (isCounted[0] === 0) addValue(site, value);
        return value;
      }
      if (cells[index]++ === 0) addPrimitive(index);
      return value;
    };
    return { probe, firstSite };
  }

  /**
   * @param {number} site
   * @param {unknown} value
   */
  addValue(site, value) {
    const isObject = typeof value === 'object' || typeof value === 'function';
    const object = isObject ? /** @type {object} */ (value) : undefined;
    const tally = this.tally(site, nameOf(value, this.engine), object);
    const count = ++tally.cells[COUNT];
    if (object && count >= tally.nextSample) {
      tally.nextSample = count < FIRST_SAMPLES ? count + 1 : count * SAMPLE_GROWTH;
      this.sample(tally, object);
    }
    tally.cells[DUE] = tally.nextSample - 1;
    // Objects of one shape can have different tags of their own.
    if (!object || isProxy(object) || !hasOwn(object, toStringTag)) this.engine.remember(site, value, tally.firstCell);
  }

  /**
   * For a value that is known only by its type.
   * @param {number} site
   * @param {string} name
   */
  addName(site, name) {
    this.tally(site, name).cells[COUNT]++;
  }

  /**
   * @param {number} site
   * @param {string} given
   * @param {object} [example]
   * @param {ProbeCell} [probeCell]
   */
  tally(site, given, example, probeCell) {
    const known = (this.sites[site] ??= { tallies: create(null), size: 0 });
    const hasRoom = given in known.tallies || known.size < MOST_TYPES_AT_A_SITE || probeCell !== undefined;
    const name = hasRoom ? given : ANY_OTHER_TYPE;
    // A class can be called `number`.
    const key = probeCell === undefined ? name : `\0${name}`;
    let tally = known.tallies[key];
    if (tally === undefined) {
      const { journal } = this;
      const { cells, first } = journal.allocate(2);
      const bases = example && hasRoom ? basesOf(example, name, this.engine) : '';
      const counts = probeCell === undefined ? first : `${first},${probeCell.number}`;
      journal.write('type', `"site":${site},"name":${quote(name)},"bases":[${bases}],"cells":[${counts}]`);
      const nextSample = example && (name === 'Object' || name === 'Array') ? 0 : Infinity;
      tally = known.tallies[key] = {
        site,
        name,
        cells,
        firstCell: first,
        probeCell,
        nextSample,
        structures: undefined,
        structureCount: 0,
        isListed: false,
      };
      known.size++;
    }
    if (!tally.isListed) this.seen[this.seen.length] = tally;
    tally.isListed = true;
    return tally;
  }

  /**
   * @param {Tally} tally
   * @param {object} value
   */
  sample(tally, value) {
    const { json, wasCostly } = describe(value, tally.name, this.engine);
    const structures = (tally.structures ??= /** @type {Record<string, boolean>} */ (create(null)));
    if (json !== '' && !structures[json]) {
      this.journal.write('structure', `"site":${tally.site},"name":"${tally.name}","holds":${json}`);
      structures[json] = true;
      tally.structureCount++;
    }
    if (wasCostly || tally.structureCount === MOST_STRUCTURES) {
      tally.nextSample = Infinity;
      tally.structures = undefined;
    }
  }

  /** The types seen since the last call. The next value of each will take the slow path again. */
  takeSeen() {
    const { seen } = this;
    this.seen = [];
    for (const tally of seen) {
      tally.isListed = false;
      tally.cells[DUE] = 0;
      if (!tally.probeCell) continue;
      const { cells, index } = tally.probeCell;
      tally.cells[COUNT] += cells[index];
      cells[index] = 0;
    }
    return seen;
  }

  /** @param {unknown} error */
  fail(error) {
    if (error instanceof StackOverflow || this.hasFailed) return;
    this.hasFailed = true;
    this.note(`A thread's types are incomplete: ${error instanceof Error ? error.message : error}.`);
  }
}

module.exports = { Probes };
