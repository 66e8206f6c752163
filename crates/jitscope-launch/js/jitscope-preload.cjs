// Runs before the program in every Node process and worker of a `jitscope run`.
// It must never throw, print or keep the process alive.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const threads = require('node:worker_threads');
const { startAddon } = require('./jitscope-addon.cjs');
const { followChildren, followWorkers } = require('./jitscope-children.cjs');

/**
 * @typedef {object} Settings What `run` wrote to session.json.
 * @property {string} recording
 * @property {string} notes
 * @property {string} shim
 * @property {{preload: string, addon: string}} assets
 * @property {boolean} sample
 * @property {number} intervalMicros
 * @property {[string, string]} window
 * @property {string[]} listeners
 * @property {import('./jitscope-types.cjs').TypeSettings | null} types
 */

/**
 * @typedef {object} Context What the main thread finds, and its workers inherit.
 * @property {Settings} settings
 * @property {string[]} flags Those that the shim added.
 */

/** @returns {Context | undefined} Nothing once the run has ended. */
function findContext() {
  // A worker may have been given an environment of its own.
  const inherited = /** @type {Context | undefined} */ (threads.getEnvironmentData('jitscope'));
  if (inherited) {
    hideFlags(inherited.settings);
    return inherited;
  }
  const file = path.join(process.env.JITSCOPE_SESSION ?? '', 'session.json');
  if (!process.env.JITSCOPE_SESSION || !fs.existsSync(file)) return undefined;
  const settings = JSON.parse(fs.readFileSync(file, 'utf8'));
  const context = { settings, flags: hideFlags(settings) };
  threads.setEnvironmentData('jitscope', context);
  return context;
}

/**
 * Says in the recording what could not be recorded.
 * @param {Settings} settings
 * @param {string} sentence
 */
function note(settings, sentence) {
  try {
    fs.appendFileSync(settings.notes, `${sentence.replaceAll('\n', ' ')}\n`);
  } catch {
    // There is nowhere else to say it.
  }
}

/**
 * Takes our flags out of `process.execArgv`. Programs pass that list to workers, which refuse them.
 * @param {Settings} settings
 * @returns {string[]} The flags.
 */
function hideFlags(settings) {
  const logFile = `--logfile=${settings.recording.replaceAll('%', '%%')}/`;
  const first = process.execArgv.findIndex((flag) => flag.startsWith(logFile));
  const last = process.execArgv.indexOf(`--require=${settings.assets.preload}`, Math.max(first, 0));
  if (last < 0) return [];
  return first < 0 ? process.execArgv.splice(last, 1) : process.execArgv.splice(first, last - first + 1);
}

/**
 * Node opens its trace file at the first flush, and hangs if by then it cannot. A change of
 * categories flushes.
 */
function openTraceFile() {
  const tracing = require('node:trace_events').createTracing({ categories: ['jitscope'] });
  tracing.enable();
  tracing.disable();
}

/** @param {Context} context */
function start({ settings, flags }) {
  followChildren(settings);
  followWorkers(settings);
  // Probes need no flag, so they work however Node was started.
  if (settings.types) return require('./jitscope-types.cjs').startTypes(settings.types, (sentence) => note(settings, sentence));
  if (flags.length === 0 && threads.isMainThread) {
    const script = process.argv[1] ?? process.execPath;
    note(settings, `${script} was not recorded: its Node was started by a full path. Start it as \`node\`.`);
  }
  if (threads.isMainThread && flags.some((flag) => flag.startsWith('--trace-event-'))) openTraceFile();
  const sample = settings.sample && flags.length > 0 && !flags.includes('--prof');
  startAddon(settings, sample, (sentence) => note(settings, sentence));
}

/** @type {Context | undefined} */
let context;
try {
  // Deno reads NODE_OPTIONS in some modes, and is recorded by other means.
  context = process.versions.deno ? undefined : findContext();
  if (context) start(context);
} catch (error) {
  if (context) note(context.settings, `The preload failed, so parts of the run may be missing: ${error}`);
}
