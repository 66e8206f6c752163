// The hooks for `module.register`, on a Node that has no `module.registerHooks`.
'use strict';

const { runInThisContext } = require('node:vm');
const { replaceAll, startsWith, uncurry } = require('./jitscope-captured.cjs');
const { noteTo } = require('./jitscope-notes.cjs');
const { openEngine } = require('./jitscope-types-engine.cjs');
const { COUNTER_SUFFIX, HELPERS_NAME, makeHelpers } = require('./jitscope-types-helpers.cjs');
const { connect } = require('./jitscope-types-rewriter.cjs');
const { OPEN, CLOSE } = require('./jitscope-types-text.cjs');

const { stringify } = JSON;
const decoder = new TextDecoder();
const decode = uncurry(TextDecoder.prototype.decode);

/** @type {ReturnType<typeof connect> | undefined} */
let rewrite;

/**
 * The text of an ES module that lies in a file.
 * @param {string} url
 * @param {import('node:module').LoadFnOutput} loaded
 */
function moduleText(url, { format, source }) {
  if (!startsWith(url, 'file:') || !startsWith(format ?? '', 'module') || source == null) return undefined;
  return typeof source === 'string' ? source : decode(decoder, source);
}

/** @param {{settings: import('./jitscope-types.cjs').TypeSettings, notes: number}} data */
function initialize({ settings, notes }) {
  const note = noteTo(notes);
  rewrite = connect(settings, openEngine(settings, note), note);
  // The program's own hooks pass through `load` too, and then run in this thread, where nothing is counted.
  /** @type {import('./jitscope-types-probes.cjs').Probe} */
  const pass = (_, value) => value;
  const declare = runInThisContext(`let ${HELPERS_NAME}; (helpers) => { ${HELPERS_NAME} = helpers; }`);
  declare(makeHelpers(() => ({ probe: pass, counter: pass })));
}

/** @type {import('node:module').LoadHook} */
async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  const source = moduleText(url, loaded);
  const rewritten = source && rewrite?.(source, { name: url, goal: 'module' });
  if (!rewritten) return loaded;
  // This thread cannot declare anything where the module runs. A function declaration can be called
  // before its module starts, as it may be in a cycle, and this one then replaces itself.
  const { code, ...script } = rewritten;
  const { probe } = script;
  const find = `${HELPERS_NAME}.probeFor(${replaceAll(stringify(script), '*', '\\u002a')},${code.length})`;
  /** @type {(name: string, member: string) => string} */
  const standIn = (name, member) => `function ${name}(at,value){return(${name}=${find}.${member})(at,value)}`;
  const standIns = standIn(probe, 'probe') + standIn(probe + COUNTER_SUFFIX, 'counter');
  return { ...loaded, source: `${code}\n${OPEN}${standIns}${CLOSE}` };
}

module.exports = { initialize, load, moduleText };
