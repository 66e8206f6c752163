// Asks the jitscope program to rewrite a source. src/types/rewriter.rs is the other end.
'use strict';

const { fileURLToPath } = require('node:url');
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
    if (!always && include.length === 0 && given.includes('/node_modules/')) return undefined;
    if (failures >= MOST_FAILURES || HAS_PROBES.test(source)) return undefined;
    try {
      const name = given.startsWith('file:') ? fileURLToPath(given) : given;
      const header = stringify({ __proto__: null, name, goal, always, isText: !LONE_SURROGATE.test(source) });
      const answer = engine.ask(program, REWRITER_OPTION, folder, `${header}\n${source}`);
      failures = 0;
      if (answer === '') return undefined;
      const end = answer.indexOf('\n');
      return { ...parse(answer.slice(0, end)), name, code: answer.slice(end + 1) };
    } catch (error) {
      const later = ++failures === MOST_FAILURES ? ', as did every file after it' : '';
      note(`${given} ran without probes${later}: ${error instanceof Error ? error.message : error}.`);
      return undefined;
    }
  };
}

module.exports = { connect };
