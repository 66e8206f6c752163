// A static jitscope carries two addons, since each fits only the C library that it was built for.
'use strict';

const { readFileSync, statSync } = require('node:fs');

/** @type {(file: string) => string} The addon, or the one beside it if that fits this Node better. */
function addonForThisNode(file) {
  const forGlibc = file.replace(/\.node$/, '-glibc.node');
  return statSync(forGlibc).size > 0 && !usesMusl() ? forGlibc : file;
}

function usesMusl() {
  try {
    return /\/(ld-musl-|libc\.musl-|[^/\n]*musl\/(lib\/)?libc\.so)/.test(readFileSync('/proc/self/maps', 'latin1'));
  } catch {
    // Making this report takes many times as long.
    return !(/** @type {any} */ (process.report.getReport()).header.glibcVersionRuntime);
  }
}

module.exports = { addonForThisNode };
