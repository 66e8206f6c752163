// Starts a light recording in a process that is already running, and in its workers.
//
// `jitscope attach` sends this text through the inspector, which may run it between any two statements
// of the program. So it never goes through the program's module loader, and loads only what comes with it.
'use strict';

const { appendFileSync, constants, statSync, writeFileSync } = require('node:fs');
const { clearInterval, setInterval } = require('node:timers');
const { mainThreadName, watchActivity } = require('./jitscope-activity.cjs');

const LOOK_EVERY_MS = 250;
/** A worker that is still starting cannot load the addon yet. */
const TRIES_FOR_A_WORKER = 4;

/**
 * @typedef {object} Attachment
 * @property {string} addon
 * @property {string} notes
 * @property {boolean} [followsRequests]
 * @property {Record<string, string>} request For the addon's `sample`.
 */

/**
 * Workers get this as text, so it may use nothing else from this file.
 * @param {Attachment} attachment
 */
function recordThisThread({ addon: file, request }) {
  const loaded = { exports: /** @type {import('./jitscope-addon.cjs').Addon} */ ({}) };
  process.dlopen(loaded, file);
  const addon = loaded.exports;
  addon.checkLayouts(process.versions.v8, 0x1234567);
  addon.sample({ ...request, v8Version: process.versions.v8, isLight: 'true', isAttached: 'true' });
  return addon;
}

/**
 * Reaches the workers through a session within the process, which needs no port.
 * @param {Attachment} attachment
 */
function followWorkers(attachment) {
  const session = new (require('node:inspector').Session)();
  /** @type {Map<string, string>} What to send to each worker. */
  const messages = new Map();
  /** @type {Map<string, number>} How often each worker that is not recorded yet has been asked. */
  const tries = new Map();
  /** @type {Set<string>} */
  const due = new Set();

  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    const { title, url } = workerInfo;
    const threadName = /^\[worker \d+\] (?!WorkerThread$)(.+)/.exec(title)?.[1] ?? (url.startsWith('file:') ? url : title);
    const request = { ...attachment.request, threadName };
    const expression = `void (${recordThisThread})(${JSON.stringify({ ...attachment, request })})`;
    messages.set(sessionId, JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression, silent: true } }));
    due.add(sessionId);
  });
  session.on('NodeWorker.detachedFromWorker', ({ params: { sessionId } }) => {
    due.delete(sessionId);
    messages.delete(sessionId);
  });
  session.on('NodeWorker.receivedMessageFromWorker', ({ params: { sessionId, message } }) => {
    const { id, error, result } = JSON.parse(message);
    if (id !== 1) return;
    const problem = error?.message ?? result.exceptionDetails?.exception?.description?.split('\n')[0];
    if (problem && (tries.get(sessionId) ?? 0) < TRIES_FOR_A_WORKER) return void due.add(sessionId);
    if (problem) appendFileSync(attachment.notes, `The recording is incomplete: a worker was not recorded (${problem}).\n`);
    tries.delete(sessionId);
    session.post('NodeWorker.detach', { sessionId }, () => {});
  });
  const askThoseDue = () => {
    for (const sessionId of due) {
      due.delete(sessionId);
      tries.set(sessionId, (tries.get(sessionId) ?? 0) + 1);
      session.post('NodeWorker.sendMessageToWorker', { sessionId, message: messages.get(sessionId) ?? '' }, () => {});
    }
  };
  session.connect();
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false }, () => {});
  return { askThoseDue, stop: () => session.disconnect() };
}

/**
 * The addon ends the recording by itself, and what is started here then ends too.
 * @param {Attachment} attachment
 * @param {() => void} [onEnd]
 */
function attach(attachment, onEnd) {
  // The session comes first, so that setting it up is not in the recording.
  const workers = followWorkers(attachment);
  /** @type {ReturnType<typeof recordThisThread>} */
  let addon;
  try {
    addon = recordThisThread({ ...attachment, request: { ...attachment.request, isMainThread: 'true', threadName: mainThreadName() } });
  } catch (error) {
    workers.stop();
    throw error;
  }
  const stopWatching = watchActivity(addon, attachment.followsRequests ?? false);
  workers.askThoseDue();
  const timer = setInterval(() => {
    if (addon.isSampling(attachment.request.holdInode)) return workers.askThoseDue();
    clearInterval(timer);
    stopWatching();
    workers.stop();
    onEnd?.();
  }, LOOK_EVERY_MS).unref();
}

/**
 * The inspector is closed first, so that this is not in the recording, and happens even if jitscope has
 * been killed. The answer then goes through jitscope's pipe.
 * @param {Attachment} attachment
 * @param {boolean} closesInspector
 */
function answerJitscope(attachment, closesInspector) {
  const { holdPath, holdInode } = attachment.request;
  let answer = 'started';
  try {
    if (closesInspector) require('node:inspector').close();
    attach(attachment);
  } catch (error) {
    answer = `${/** @type {Error} */ (error).message}`.split('\n')[0];
  }
  if (holdInode === 'locked') return writeFileSync(`${holdPath}.answer`, answer);
  if (`${statSync(holdPath, { bigint: true }).ino}` !== holdInode) return;
  writeFileSync(holdPath, answer, { flag: /** @type {any} */ (constants.O_WRONLY | constants.O_NONBLOCK) });
}

module.exports = { answerJitscope, attach };
