// Says in the recording what could not be recorded.
'use strict';

const { openSync, writeSync } = require('node:fs');
const { replaceAll } = require('./jitscope-captured.cjs');

/** As `GAP_PREFIX` in crates/jitscope-recording. */
const GAP_PREFIX = 'The recording is incomplete: ';

/** @typedef {(sentence: string) => void} Note */

/**
 * The file is opened at once, since by the time that something fails it may be out of reach.
 * @param {string} file
 * @returns {number} A descriptor for all threads, or -1.
 */
function openNotes(file) {
  try {
    return openSync(file, 'a');
  } catch {
    return -1;
  }
}

/**
 * @param {number} descriptor
 * @returns {Note}
 */
function noteTo(descriptor) {
  return (sentence) => {
    try {
      writeSync(descriptor, `${replaceAll(sentence, '\n', ' ')}\n`);
    } catch {
      // There is nowhere else to say it.
    }
  };
}

module.exports = { GAP_PREFIX, noteTo, openNotes };
