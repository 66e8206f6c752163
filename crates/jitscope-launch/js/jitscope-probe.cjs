// Tells src/probe.rs what this Node can do. It runs in a process of its own, and prints a line before
// each step that might crash. The last line counts.
'use strict';

const { writeSync } = require('node:fs');
const { checkLayouts, loadAddon } = require('./jitscope-addon.cjs');
const { messageOf } = require('./jitscope-captured.cjs');

/** @type {(addonProblem: string | null, samplerProblem: string | null) => void} */
function answer(addonProblem, samplerProblem) {
  const { version, versions, execPath } = process;
  writeSync(1, `\n${JSON.stringify({ version, v8Version: versions.v8, execPath, addonProblem, samplerProblem })}\n`);
}

let addon;
try {
  answer('loading it crashed Node', 'loading it crashed Node');
  addon = loadAddon(`${__dirname}/jitscope.node`);
  answer(null, 'a trial of it crashed Node');
  checkLayouts(addon);
  if (!addon.checkSampler) throw new Error('it exists only on Linux for x86-64');
  addon.checkSampler();
  answer(null, null);
} catch (error) {
  answer(addon ? null : messageOf(error), messageOf(error));
}
