// Counts the types that pass each site.
//
// Rewritten code and its probe count the commonest primitives. Any other value goes to the addon,
// which counts it if it knows the shape and that site has seen the type. Only the rest are named here.
//
// The program may have replaced any built-in method, even with rewritten code. So nothing that a
// probe can reach calls a method or an iterator that it did not take at start-up.
'use strict';

const { isProxy } = require('node:util').types;
const { messageOf } = require('./jitscope-captured.cjs');
const { GAP_PREFIX } = require('./jitscope-notes.cjs');
const { Journal, quote } = require('./jitscope-types-journal.cjs');
const { Thinning } = require('./jitscope-types-thinning.cjs');
const { basesOf, describe, nameOf } = require('./jitscope-types-values.cjs');

const { create, hasOwn } = Object;
const { toStringTag } = Symbol;
const StackOverflow = RangeError;

/** These bound the memory of a program that makes code or classes without end. */
const MOST_SITES = 2 ** 20;
const MOST_NUMBERED_NAMES = 2 ** 16;
/** A slot of the library holds these, the primitives and the one for all others. */
const MOST_TYPES_AT_A_SITE = 250;
const ANY_OTHER_TYPE = '(any)';
const MOST_STRUCTURES = 32;
/** Structure is read from this many values, and then each time their number has grown by a quarter. */
const FIRST_SAMPLES = 16;
const SAMPLE_GROWTH = 1.25;
/** As `Primitive::ALL` in crates/jitscope-instrument. */
const PRIMITIVES = ['number', 'string', 'boolean', 'undefined', 'null'];
const KINDS = PRIMITIVES.length;
/** A tally's cells: how many values it has, and at which number the addon hands one over. */
const [COUNT, DUE] = [0, 1];

/** @typedef {{cells: Float64Array, index: number, number: number}} ProbeCell Where a probe counts a primitive. */
/** @typedef {<T>(site: number, value: T) => T} Probe */
/** @typedef {{firstSite: number, cells: Float64Array, firstCell: number, cellCount: number}} Block One script's primitives. */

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

/**
 * V8 folds the parameters of these three functions into the code of each site, with no test that they
 * are initialised.
 * @param {number} firstSite
 * @param {(site: number, value: unknown) => void} count
 * @param {Float64Array} missed
 * @param {(site: number, value: unknown, cell: number) => void} addSlowly
 * @returns {Probe}
 */
function countingEach(firstSite, count, missed, addSlowly) {
  return (site, value) => {
    count(firstSite + site, value);
    if (missed[0] !== 0) addSlowly(site, value, -1);
    return value;
  };
}

/**
 * @param {Int32Array} gaps
 * @param {(site: number, value: unknown) => void} count
 * @returns {Probe}
 */
function countingSome(gaps, count) {
  return (site, value) => {
    if (--gaps[site] < 0) count(site, value);
    return value;
  };
}

/**
 * @param {Float64Array} cells
 * @param {Probe} probeOther
 * @param {(site: number, value: unknown, cell: number) => void} addSlowly
 * @returns {{probe: Probe, counter: Probe}}
 */
function makeProbe(cells, probeOther, addSlowly) {
  return {
    probe(site, value) {
      let cell = site * 5; // KINDS
      if (value === undefined) cell += 3;
      else if (value === null) cell += 4;
      else if (typeof value === 'boolean') cell += 2;
      else if (typeof value === 'string') cell += 1;
      else if (typeof value !== 'number') return probeOther(site, value);
      if (cells[cell]++ === 0) addSlowly(site, value, cell);
      return value;
    },
    counter(cell, value) {
      cells[cell]++;
      return value;
    },
  };
}

class Probes {
  /**
   * @param {import('./jitscope-types.cjs').TypeSettings} settings
   * @param {import('./jitscope-types-engine.cjs').Engine} engine
   * @param {import('./jitscope-types.cjs').Note} note
   */
  constructor({ folder, isApproximate }, engine, note) {
    this.folder = folder;
    this.isApproximate = isApproximate;
    this.engine = engine;
    this.note = note;
    this.siteCount = 0;
    /** @type {Record<number, {tallies: Record<string, Tally>, size: number}>} */
    this.sites = create(null);
    /** @type {Tally[]} Those that have grown since `takeSeen`, in the order in which they first did. */
    this.seen = [];
    /** @type {Block[]} */
    this.blocks = [];
    /** @type {Record<string, number>} */
    this.nameNumbers = create(null);
    this.nameCount = 0;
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
    const { missed } = journal;
    const count = this.engine.count ?? (() => void (missed[0] = 1));
    const cellCount = sites * KINDS;
    const { cells, first: firstCell } = journal.allocate(cellCount);
    journal.write('script', `"name":${quote(name)},"key":"${key}","cell":${firstCell}`);
    this.siteCount += sites;
    const block = (this.blocks[this.blocks.length] = { firstSite, cells, firstCell, cellCount });
    const thinning = this.isApproximate ? new Thinning(sites, (site) => this.noteThinned(firstSite + site)) : undefined;

    /** @type {(site: number, value: unknown, cell: number) => void} `cell` is -1 if it has none. */
    const addSlowly = (site, value, cell) => {
      missed[0] = 0;
      try {
        if (this.hasFailed) return;
        // What the counter has seen came first.
        for (let other = site * KINDS; other < (site + 1) * KINDS; other++) {
          if (other !== cell) this.listPrimitive(block, other);
        }
        const known = this.sites[firstSite + site]?.size;
        if (cell < 0) this.addValue(firstSite + site, value);
        else this.listPrimitive(block, cell);
        if (this.sites[firstSite + site]?.size !== known) thinning?.afterNewType(site);
      } catch (error) {
        this.fail(error);
      }
    };
    const countOne = countingEach(firstSite, count, missed, addSlowly);
    const probeOther = thinning
      ? countingSome(thinning.gaps, (site, value) => (countOne(site, value), thinning.afterCounting(site)))
      : countOne;
    return { ...makeProbe(cells, probeOther, addSlowly), firstSite };
  }

  /** @param {number} site */
  noteThinned(site) {
    try {
      this.journal.write('thinned', `"site":${site}`);
    } catch (error) {
      this.fail(error);
    }
  }

  /**
   * @param {Block} block
   * @param {number} index
   */
  listPrimitive({ firstSite, cells, firstCell }, index) {
    if (cells[index] === 0) return;
    const kind = index % KINDS;
    this.tally(firstSite + (index - kind) / KINDS, PRIMITIVES[kind], undefined, { cells, index, number: firstCell + index });
  }

  /**
   * @param {number} site
   * @param {unknown} value
   */
  addValue(site, value) {
    const isObject = typeof value === 'object' || typeof value === 'function';
    const object = isObject ? /** @type {object} */ (value) : undefined;
    const name = nameOf(value, this.engine);
    const tally = this.tally(site, name, object);
    const count = ++tally.cells[COUNT];
    if (object && count >= tally.nextSample) {
      tally.nextSample = count < FIRST_SAMPLES ? count + 1 : count * SAMPLE_GROWTH;
      this.sample(tally, object);
    }
    tally.cells[DUE] = tally.nextSample - 1;
    // Objects of one shape can have different tags of their own.
    if (object && !isProxy(object) && hasOwn(object, toStringTag)) return;
    if (this.nameCount < MOST_NUMBERED_NAMES) this.nameNumbers[name] ??= this.nameCount++;
    if (name in this.nameNumbers) this.engine.remember(site, value, this.nameNumbers[name], tally.firstCell);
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
    for (const block of this.blocks) {
      for (let index = 0; index < block.cellCount; index++) this.listPrimitive(block, index);
    }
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
    this.note(`${GAP_PREFIX}a thread's types could not all be saved (${messageOf(error)}).`);
  }
}

module.exports = { Probes };
