// Runs before the program in every Node process and worker of a `jitscope run`.
// It must never throw, print or keep the process alive.
'use strict';

const threads = require('node:worker_threads');

/**
 * @typedef {object} Settings See src/settings.rs.
 * @property {string} recording
 * @property {string} notes
 * @property {string} program
 * @property {string} session
 * @property {string} stubOption
 * @property {{preload: string, addon: string}} assets
 * @property {boolean} log
 * @property {boolean} sample
 * @property {boolean} followsRequests
 * @property {string} maxBytes
 * @property {{path: string, inode: string}} hold
 * @property {number} intervalMicros
 * @property {[string, string]} window
 * @property {string[]} listeners
 * @property {import('./jitscope-types.cjs').TypeSettings | null} types
 */

/**
 * @typedef {object} Launch What the shim decided for this process. See src/shim.rs and src/plan.rs.
 * @property {Settings} settings
 * @property {string[]} flags
 * @property {boolean} [guardsFiles]
 * @property {boolean} [logsBaseline]
 * @property {boolean} [samples]
 * @property {boolean} [isLight]
 * @property {boolean} [samplesHeap]
 * @property {string | null} [codeTraces]
 * @property {string} [stopFlags]
 * @property {number} pid
 * @property {number | null} preloadDescriptor
 * @property {string | null} [nodeOptions]
 */

/**
 * @typedef {object} Context What the main thread finds, and its workers inherit.
 * @property {Launch} launch
 * @property {number} notes A descriptor.
 * @property {Int32Array} starting How many workers have yet to run this script.
 * @property {boolean} hasGuardedFiles
 * @property {string} [threadName] What the worker that is being started is to be called.
 * @property {number} threadId The last thread that ran this script.
 */

const CONTEXT_KEY = 'jitscope';
const DEADLOCKS_SAMPLER = /--interpreted[-_]frames[-_]native[-_]stack/;

/** @returns {Launch | undefined} */
function takeLaunch() {
  const json = process.env.JITSCOPE_LAUNCH;
  if (!json || !threads.isMainThread) return undefined;
  delete process.env.JITSCOPE_LAUNCH;
  const launch = JSON.parse(json);
  if (launch.nodeOptions !== null) process.env.NODE_OPTIONS = launch.nodeOptions;
  return launch;
}

/** @type {(launch: Launch) => Context} */
function newContext(launch) {
  const notes = require('./jitscope-notes.cjs').openNotes(launch.settings.notes);
  const starting = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  return { launch, notes, starting, hasGuardedFiles: false, threadId: -1 };
}

/**
 * Takes our flags out of `process.execArgv`. Programs pass that list to workers, which refuse them.
 * @param {Launch} launch
 */
function hideFlags({ flags, settings }) {
  for (const flag of [...flags, `--require=${settings.assets.preload}`]) {
    const index = process.execArgv.indexOf(flag);
    if (index >= 0) process.execArgv.splice(index, 1);
  }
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

/** @type {(context: Context, note: import('./jitscope-notes.cjs').Note) => void} */
function setUp(context, note) {
  const { loadAddon, startAddon } = require('./jitscope-addon.cjs');
  const { messageOf } = require('./jitscope-captured.cjs');
  const { GAP_PREFIX } = require('./jitscope-notes.cjs');
  const { launch, threadName } = context;
  context.threadName = undefined;
  const { settings, flags } = launch;
  let addon;
  try {
    if (launch.guardsFiles || launch.samples || settings.listeners.length > 0) addon = loadAddon(settings.assets.addon);
  } catch (error) {
    note(`${launch.samples ? `${GAP_PREFIX}the` : 'The'} addon did not load: ${messageOf(error)}.`);
  }
  const isLogged = settings.log && flags.length > 0;
  const guardLog = isLogged ? require('./jitscope-files.cjs').guardFiles(addon, context, note) : () => {};
  require('./jitscope-children.cjs').followChildren(settings);
  require('./jitscope-workers.cjs').followWorkers(context, addon, note, guardLog);
  if (settings.types) require('./jitscope-types.cjs').startTypes(settings.types, context.notes);
  if (threads.isMainThread && flags.some((flag) => flag.startsWith('--trace-event-'))) openTraceFile();
  if (addon) startAddon(addon, launch, threadName, note);
}

/** @param {Context} context */
function start(context) {
  hideFlags(context.launch);
  if (context.threadId === threads.threadId) return;
  context.threadId = threads.threadId;
  threads.setEnvironmentData(CONTEXT_KEY, context);
  const note = require('./jitscope-notes.cjs').noteTo(context.notes);
  try {
    setUp(context, note);
  } catch (error) {
    note(`${require('./jitscope-notes.cjs').GAP_PREFIX}the preload failed (${error}).`);
  }
  if (!threads.isMainThread) require('./jitscope-workers.cjs').reportWorkerStarted(context);
}

/**
 * For a Node that got past the shim. Probes and a light log need no flags, and its children can still be
 * recorded in full.
 * @param {Settings} settings
 * @param {string} reason Why it could not start again.
 */
function startWithoutFlags(settings, reason) {
  const samples = settings.sample && !DEADLOCKS_SAMPLER.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  const context = newContext({ settings, flags: [], samples, isLight: true, pid: process.pid, preloadDescriptor: null });
  start(context);
  if (settings.types || (samples && !settings.log)) return;
  require('./jitscope-notes.cjs').noteTo(context.notes)(
    `${process.argv[1] ?? process.execPath} was ${samples ? 'recorded as by --light' : 'not recorded'}: its Node was ` +
      `started by a full path, and could not start again with V8's flags (${reason}). Start it as \`node\`.`,
  );
}

/** Programs list `require.cache` to find their own files, to watch or reload them. */
function leaveModuleCache() {
  for (const file of Object.keys(require.cache)) if (file.startsWith(`${__dirname}${require('node:path').sep}`)) delete require.cache[file];
}

module.exports = { startWithoutFlags };

try {
  const launch = takeLaunch();
  const context = launch ? newContext(launch) : /** @type {Context | undefined} */ (threads.getEnvironmentData(CONTEXT_KEY));
  if (context) start(context);
  leaveModuleCache();
} catch {
  // A file of ours has just gone, and the program must run all the same.
}
