// The hooks for `module.register`, on a Node that has no `module.registerHooks`.
'use strict';

const { appendFileSync } = require('node:fs');
const { openEngine } = require('./jitscope-types-engine.cjs');
const { COUNTER_SUFFIX, HELPERS_NAME } = require('./jitscope-types-helpers.cjs');
const { connect } = require('./jitscope-types-rewriter.cjs');
const { OPEN, CLOSE } = require('./jitscope-types-text.cjs');

/** @type {ReturnType<typeof connect> | undefined} */
let rewrite;

/**
 * The text of an ES module that lies in a file.
 * @param {string} url
 * @param {import('node:module').LoadFnOutput} loaded
 */
function moduleText(url, { format, source }) {
  if (!url.startsWith('file:') || !format?.startsWith('module') || source == null) return undefined;
  return typeof source === 'string' ? source : new TextDecoder().decode(source);
}

/** @param {import('./jitscope-types.cjs').TypeSettings} settings */
function initialize(settings) {
  /** @param {string} sentence */
  const note = (sentence) => {
    try {
      appendFileSync(settings.notes, `${sentence.replaceAll('\n', ' ')}\n`);
    } catch {
      // There is nowhere else to say it.
    }
  };
  rewrite = connect(settings, openEngine(settings, note), note);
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
  const find = `${HELPERS_NAME}.probeFor(${JSON.stringify(script).replaceAll('*', '\\u002a')},${code.length})`;
  /** @type {(name: string, member: string) => string} */
  const standIn = (name, member) => `function ${name}(at,value){return(${name}=${find}.${member})(at,value)}`;
  const standIns = standIn(probe, 'probe') + standIn(probe + COUNTER_SUFFIX, 'counter');
  return { ...loaded, source: `${code}\n${OPEN}${standIns}${CLOSE}` };
}

module.exports = { initialize, load, moduleText };
