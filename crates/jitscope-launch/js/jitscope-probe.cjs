// Tells src/probe.rs what this Node can do. It runs in a process of its own, and prints a line before
// each step that might crash. The last line counts.
'use strict';

const { writeSync } = require('node:fs');
const { basename } = require('node:path');
const { checkLayouts, loadAddon } = require('./jitscope-addon.cjs');
const { messageOf } = require('./jitscope-captured.cjs');
const { addonForThisNode } = require('./jitscope-libc.cjs');

const addonName = basename(addonForThisNode(`${__dirname}/jitscope.node`));

/** @type {(addonProblem: string | null, samplerProblem: string | null) => void} */
function answer(addonProblem, samplerProblem) {
  const { version, versions, execPath } = process;
  const answers = { version, v8Version: versions.v8, execPath, addonName, addonProblem, samplerProblem };
  writeSync(1, `\n${JSON.stringify(answers)}\n`);
}

let addon;
try {
  answer('loading it crashed Node', 'loading it crashed Node');
  addon = loadAddon(`${__dirname}/jitscope.node`);
  answer(null, 'a trial of it crashed Node');
  checkLayouts(addon);
  addon.checkSampler();
  answer(null, null);
} catch (error) {
  answer(addon ? null : messageOf(error), messageOf(error));
}
