// Loads the JSON trace at the given path in DevTools' engine, and prints what the Performance panel
// would draw for each thread.
// @ts-check
import { analyzeTrace } from '@paulirish/trace_engine/analyze-trace.mjs';
import { Handlers, Types } from '@paulirish/trace_engine/models/trace/trace.js';

/**
 * @param {Handlers.Threads.ThreadData} thread
 * @param {Types.Events.Event} entry
 * @returns {object}
 */
function describe(thread, entry) {
  const frame = Types.Events.isProfileCall(entry) ? entry.callFrame : null;
  return {
    name: frame?.functionName ?? entry.name,
    sampled: frame !== null,
    url: frame?.url ?? '',
    line: (frame?.lineNumber ?? -1) + 1,
    start: entry.ts,
    duration: entry.dur ?? 0,
    depth: thread.entryToNode.get(entry)?.depth,
  };
}

const { parsedTrace } = await analyzeTrace(process.argv[2]);
const threads = Handlers.Threads.threadsInTrace(parsedTrace.data).map((thread) => ({
  pid: thread.pid,
  tid: thread.tid,
  name: thread.name,
  entries: thread.entries.map((entry) => describe(thread, entry)),
}));
console.log(JSON.stringify(threads));
