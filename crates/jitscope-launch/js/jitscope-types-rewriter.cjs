// Asks the jitscope program to rewrite a source. src/types/rewriter.rs is the other end.
'use strict';

const { fileURLToPath } = require('node:url');
const { exec, includes, indexOf, messageOf, slice, startsWith } = require('./jitscope-captured.cjs');
const { REWRITER_OPTION } = require('./jitscope-types-engine.cjs');

const { parse, stringify } = JSON;
/** A source can pass two hooks, and a transpiler between them may have dropped the comments. */
const HAS_PROBES = /\$j[0-9a-f]{12}(_\d+)?c?\(/;
const LONE_SURROGATE = /\p{Surrogate}/u;
/** A rewriter that fails this often in a row is gone, as it is once the run has ended. */
const MOST_FAILURES = 3;

/**
 * @typedef {object} Request
 * @property {string} name A path, a URL or any other name.
 * @property {'either' | 'module' | 'script'} goal
 * @property {boolean} [always] Even if the globs leave it out.
 */

/**
 * @typedef {object} Rewritten
 * @property {string} name A path, if it has one.
 * @property {string} key Identifies the source.
 * @property {string} probe The name by which the code calls its probe.
 * @property {number} sites
 * @property {string} code
 */

/**
 * @param {import('./jitscope-types.cjs').TypeSettings} settings
 * @param {import('./jitscope-types-engine.cjs').Engine} engine
 * @param {import('./jitscope-types.cjs').Note} note
 * @returns {(source: string, request: Request) => Rewritten | undefined} Nothing if it is to run as it is.
 */
function connect({ program, folder, include }, engine, note) {
  let failures = 0;
  return (source, { name: given, goal, always = false }) => {
    if (!always && include.length === 0 && includes(given, '/node_modules/')) return undefined;
    if (failures >= MOST_FAILURES || exec(HAS_PROBES, source)) return undefined;
    try {
      const name = startsWith(given, 'file:') ? fileURLToPath(given) : given;
      const header = stringify({ __proto__: null, name, goal, always, isText: !exec(LONE_SURROGATE, source) });
      const answer = engine.ask(program, REWRITER_OPTION, folder, `${header}\n${source}`);
      failures = 0;
      if (answer === '') return undefined;
      const end = indexOf(answer, '\n');
      return { ...parse(slice(answer, 0, end)), name, code: slice(answer, end + 1) };
    } catch (error) {
      const later = ++failures === MOST_FAILURES ? ', as did every file after it' : '';
      note(`${given} ran without probes${later}: ${messageOf(error)}.`);
      return undefined;
    }
  };
}

module.exports = { connect };
