// A preload for a service that cannot be started by `jitscope run`. It does nothing until a signal
// comes. That starts a light recording, and the next one ends it.
'use strict';

const { isMainThread } = require('node:worker_threads');

const INTERVAL_MICROS = 1000;
const MAX_BYTES = 1e9;
const { JITSCOPE_SIGNAL: signal = 'SIGUSR2', JITSCOPE_OUTPUT: output = '.jitscope' } = process.env;
/** The program may change its folder later. */
const home = require('node:path').resolve(output);

/** @type {(() => void) | undefined} Ends the recording that is under way. */
let finish;

/** The addon records for as long as the first manifest exists, so the finished one ends that. */
function start() {
  const { mkdirSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
  const startedAt = Date.now();
  const folder = `${home}/${new Date(startedAt).toISOString().replaceAll(':', '')}-${process.pid}`;
  const file = `${folder}/jitscope.json`;
  const manifest = {
    format: 1,
    producer: 'jitscope preload',
    light: true,
    command: [process.argv0, ...process.argv.slice(1)],
    cwd: process.cwd(),
    startedAt,
    startedAtMonotonic: Number(process.hrtime.bigint()),
  };
  const finishThis = () => {
    if (finish !== finishThis) return;
    finish = undefined;
    process.off('exit', finishThis);
    reportingFailure(() => {
      writeFileSync(`${file}.new`, JSON.stringify({ ...manifest, wallMillis: Date.now() - startedAt }));
      renameSync(`${file}.new`, file);
      say(`recorded in ${folder}`);
    });
  };
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(file, JSON.stringify(manifest));
    const request = {
      folder,
      intervalMicros: `${INTERVAL_MICROS}`,
      maxBytes: `${MAX_BYTES}`,
      holdPath: file,
      holdInode: `${statSync(file, { bigint: true }).ino}`,
    };
    const addon = require('./jitscope-libc.cjs').addonForThisNode(`${__dirname}/jitscope.node`);
    const attachment = { addon, notes: `${folder}/notes.txt`, request };
    require('./jitscope-attach.cjs').attach(attachment, finishThis);
  } catch (error) {
    rmSync(folder, { recursive: true });
    throw error;
  }
  finish = finishThis;
  process.on('exit', finishThis);
  say(`recording until the next ${signal}`);
}

/** @param {string} words */
function say(words) {
  try {
    require('node:fs').writeSync(2, `jitscope: ${words}\n`);
  } catch {
    // A service may have no standard error.
  }
}

/** @param {() => void} step */
function reportingFailure(step) {
  try {
    step();
  } catch (error) {
    say(`cannot record: ${/** @type {Error} */ (error).message}`);
  }
}

if (isMainThread) {
  reportingFailure(() => {
    if (!(signal in require('node:os').constants.signals)) throw new Error(`JITSCOPE_SIGNAL names no signal: ${signal}`);
    process.on(signal, () => reportingFailure(finish ?? start));
  });
}
