// `jitscope run --types`: has this thread's code rewritten as it loads, and counts what its probes
// see. ARCHITECTURE.md describes the parts.
'use strict';

const { noteTo } = require('./jitscope-notes.cjs');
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
 * @property {string[]} include
 * @property {boolean} isApproximate
 */

/** @typedef {import('./jitscope-notes.cjs').Note} Note */

/**
 * @param {TypeSettings} settings
 * @param {number} notes The descriptor of the recording's notes.
 */
function startTypes(settings, notes) {
  if (isLoaderThread()) return;
  const note = noteTo(notes);
  const scripts = new Scripts(settings, openEngine(settings, note), note);
  hookLoaders(scripts, settings, notes);
  hookVm(scripts);
  if (process.features.inspector) serveTypeProfile(scripts, settings);
}

module.exports = { startTypes };
