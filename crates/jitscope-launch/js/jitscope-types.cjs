// `jitscope run --types`: has this thread's code rewritten as it loads, and counts what its probes
// see. ARCHITECTURE.md describes the parts.
'use strict';

const { openEngine } = require('./jitscope-types-engine.cjs');
const { serveTypeProfile } = require('./jitscope-types-inspector.cjs');
const { hookLoaders, isLoaderThread } = require('./jitscope-types-loaders.cjs');
const { Scripts } = require('./jitscope-types-scripts.cjs');
const { hookVm } = require('./jitscope-types-vm.cjs');

/**
 * @typedef {object} TypeSettings See src/types/settings.rs.
 * @property {string} folder
 * @property {string} program
 * @property {string} addon
 * @property {string} notes
 * @property {string[]} include
 */

/** @typedef {(sentence: string) => void} Note Says in the recording what could not be recorded. */

/**
 * @param {TypeSettings} settings
 * @param {Note} note
 */
function startTypes(settings, note) {
  if (isLoaderThread()) return;
  const scripts = new Scripts(settings, openEngine(settings, note), note);
  hookLoaders(scripts, settings, note);
  hookVm(scripts);
  if (process.features.inspector) serveTypeProfile(scripts, settings);
}

module.exports = { startTypes };
