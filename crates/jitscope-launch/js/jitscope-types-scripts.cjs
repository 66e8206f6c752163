// Gives rewritten code the names that it calls. They are lexical globals: no property of the global
// object shows them, they exist before any code of a module cycle runs, and V8 folds them.
'use strict';

const { Script } = require('node:vm');
const { messageOf, replaceAll, uncurry } = require('./jitscope-captured.cjs');
const { COUNTER_SUFFIX, HELPERS_NAME, makeHelpers } = require('./jitscope-types-helpers.cjs');
const { Probes } = require('./jitscope-types-probes.cjs');
const { connect } = require('./jitscope-types-rewriter.cjs');
const { hideProbesFromToString } = require('./jitscope-types-text.cjs');

const { apply } = Reflect;
const { create } = Object;
const [weakGet, weakSet] = [uncurry(WeakMap.prototype.get), uncurry(WeakMap.prototype.set)];
const { runInContext, runInThisContext } = Script.prototype;
const HANDOVER = `${HELPERS_NAME}Next`;

/** @typedef {import('./jitscope-types-rewriter.cjs').Rewritten} Rewritten */
/** @typedef {import('./jitscope-types-probes.cjs').Probe} Probe */

/**
 * @typedef {object} Loaded A script that has probes.
 * @property {string} name
 * @property {string} key
 * @property {string} probeName
 * @property {Probe} probe
 * @property {Probe} counter
 * @property {number} firstSite
 * @property {number} length Of the code that V8 got.
 */

/** The main context, or one that `vm` made. */
class Realm {
  /**
   * @param {object | undefined} context
   * @param {object} helpers
   */
  constructor(context, helpers) {
    this.context = context;
    /** @type {Record<string, boolean>} */
    this.declared = create(null);
    this.handOver = this.run(`let ${HANDOVER}; (value) => { ${HANDOVER} = value; }`);
    this.declare(HELPERS_NAME, helpers);
    hideProbesFromToString(this.run('(() => {}).constructor.prototype'));
  }

  /** @param {string} code */
  run(code) {
    const script = new Script(code, { filename: 'node:jitscope' });
    return this.context ? apply(runInContext, script, [this.context]) : apply(runInThisContext, script, []);
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  declare(name, value) {
    if (this.declared[name]) return;
    this.handOver(value);
    this.run(`const ${name} = ${HANDOVER};`);
    this.declared[name] = true;
  }
}

class Scripts {
  /**
   * @param {import('./jitscope-types.cjs').TypeSettings} settings
   * @param {import('./jitscope-types-engine.cjs').Engine} engine
   * @param {import('./jitscope-types.cjs').Note} note
   */
  constructor(settings, engine, note) {
    this.note = note;
    this.probes = new Probes(settings, engine, note);
    this.rewrite = connect(settings, engine, note);
    /** @type {Record<string, Loaded[]>} By key: files can have the same text. */
    this.loaded = Object.create(null);
    /** A client of the inspector is waiting for types, so code with no file is wanted too. */
    this.wantsAll = false;
    /** @type {WeakMap<object, Realm>} */
    this.realms = new WeakMap();
    this.helpers = makeHelpers((rewritten, length) => this.probeFor(rewritten, length));
    this.mainRealm = new Realm(undefined, this.helpers);
  }

  /**
   * Makes `source` ready to run in `context`, or in the main one.
   * @param {string} source
   * @param {import('./jitscope-types-rewriter.cjs').Request} request
   * @param {object} [context]
   * @returns {{code: string, script: Loaded} | undefined} Nothing if it is to run as it is.
   */
  prepare(source, request, context) {
    const rewritten = this.rewrite(source, request);
    if (!rewritten) return undefined;
    try {
      const script = this.load(rewritten);
      if (context && !weakGet(this.realms, context)) weakSet(this.realms, context, new Realm(context, this.helpers));
      const realm = (context && weakGet(this.realms, context)) ?? this.mainRealm;
      realm.declare(script.probeName, script.probe);
      realm.declare(script.probeName + COUNTER_SUFFIX, script.counter);
      const isRenamed = script.probeName !== rewritten.probe;
      const code = isRenamed ? replaceAll(rewritten.code, rewritten.probe, script.probeName) : rewritten.code;
      script.length = code.length;
      return { code, script };
    } catch (error) {
      this.noteFailure(rewritten.name, error);
      return undefined;
    }
  }

  /**
   * For a module that another thread has had rewritten.
   * @param {Omit<Rewritten, 'code'>} rewritten
   * @param {number} length
   * @returns {{probe: Probe, counter: Probe}}
   */
  probeFor(rewritten, length) {
    try {
      const script = this.load(rewritten);
      script.length = length;
      return script;
    } catch (error) {
      // Near the end of the stack, the next call may succeed.
      if (error instanceof RangeError) throw error;
      this.noteFailure(rewritten.name, error);
      return { probe: (_, value) => value, counter: (_, value) => value };
    }
  }

  /**
   * A file that is loaded again keeps its sites, so that reloading takes no more memory.
   * @param {Omit<Rewritten, 'code'>} rewritten
   */
  load({ name, key, probe, sites }) {
    const copies = (this.loaded[key] ??= []);
    for (let index = 0; index < copies.length; index++) if (copies[index].name === name) return copies[index];
    const probeName = copies.length === 0 ? probe : `${probe}_${copies.length}`;
    /** @type {Loaded} */
    const script = { name, key, probeName, length: 0, ...this.probes.addScript(name, key, sites) };
    copies[copies.length] = script;
    return script;
  }

  /**
   * @param {string} name
   * @param {unknown} error
   */
  noteFailure(name, error) {
    this.note(`${name} ran without probes: ${messageOf(error)}.`);
  }
}

module.exports = { Scripts };
