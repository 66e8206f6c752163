// Passes each CommonJS and ES module through the rewriter.
'use strict';

/** @type {any} */
const Module = require('node:module');
const { pathToFileURL } = require('node:url');
const threads = require('node:worker_threads');
const { exec, isAbsolute } = require('./jitscope-captured.cjs');
const { noteTo } = require('./jitscope-notes.cjs');
const { moduleText } = require('./jitscope-types-loader-thread.cjs');

const { apply } = Reflect;
const IMPORT = /\b(import|from)\s*['"]/;

/** Node runs the preload in the thread of `module.register` too. Only that one has no parent. */
function isLoaderThread() {
  return !threads.isMainThread && (threads.isInternalThread ?? threads.parentPort === null);
}

/**
 * @param {import('./jitscope-types-scripts.cjs').Scripts} scripts
 * @param {import('./jitscope-types.cjs').TypeSettings} settings
 * @param {number} notes
 */
function hookLoaders(scripts, settings, notes) {
  const note = noteTo(notes);
  // This is the last stop for CommonJS, so a transpiler that hooks `require` sees no probes.
  Module.prototype._compile = new Proxy(Module.prototype._compile, {
    apply(original, module, given) {
      const { 0: source, 1: name, 2: format } = given;
      const isFile = typeof source === 'string' && typeof name === 'string' && isAbsolute(name);
      if (isFile) given[0] = scripts.prepare(source, { name, goal: 'either' })?.code ?? source;
      if (given[0] !== source && format === 'module' && !Module.registerHooks && exec(IMPORT, source)) {
        note(`The imports of ${name} may lack probes: Node ${process.version} has no hook for a required module's.`);
      }
      return apply(original, module, given);
    },
  });

  if (Module.registerHooks) {
    Module.registerHooks({
      /** @type {import('node:module').LoadHookSync} */
      load(url, context, nextLoad) {
        const loaded = nextLoad(url, context);
        const source = moduleText(url, loaded);
        const prepared = source && scripts.prepare(source, { name: url, goal: 'module' });
        return prepared ? { ...loaded, source: prepared.code } : loaded;
      },
    });
  } else if (Module.register) {
    Module.register(pathToFileURL(require.resolve('./jitscope-types-loader-thread.cjs')), { data: { settings, notes } });
  } else {
    note(`ES modules ran without probes: Node ${process.version} has no module.register.`);
  }
}

module.exports = { hookLoaders, isLoaderThread };
