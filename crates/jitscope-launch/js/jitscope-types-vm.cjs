// Passes the code that `vm` runs through the rewriter, if it is named after a file, as it is by
// test runners that load modules themselves.
'use strict';

/** @type {any} */
const vm = require('node:vm');
const { isAbsolute, startsWith, uncurry } = require('./jitscope-captured.cjs');

const { apply, construct } = Reflect;
const [weakGet, weakSet] = [uncurry(WeakMap.prototype.get), uncurry(WeakMap.prototype.set)];
const { Script, isContext } = vm;

/** @param {import('./jitscope-types-scripts.cjs').Scripts} scripts */
function hookVm(scripts) {
  /**
   * @param {unknown} source
   * @param {any} options
   * @param {'either' | 'script'} goal
   * @param {any} context
   */
  const prepare = (source, options, goal, context) => {
    const name = (typeof options === 'string' ? options : options?.filename) ?? '';
    // Cached code would be that of the plain source, and an extension is a `with` around it.
    if (typeof source !== 'string' || typeof name !== 'string' || options?.cachedData) return undefined;
    if (options?.contextExtensions?.length || (context !== undefined && !(typeof context === 'object' && context && isContext(context)))) {
      return undefined;
    }
    const isFile = isAbsolute(name) || startsWith(name, 'file:');
    if (!isFile && !scripts.wantsAll) return undefined;
    return scripts.prepare(source, { name, goal, always: !isFile }, context);
  };

  /**
   * @param {any} holder
   * @param {string} name
   * @param {(original: Function, self: any, given: any[]) => unknown} call
   */
  const wrap = (holder, name, call) => void (holder[name] = new Proxy(holder[name], { apply: call }));

  wrap(vm, 'compileFunction', (original, self, given) => {
    given[0] = prepare(given[0], given[2], 'either', given[2]?.parsingContext)?.code ?? given[0];
    return apply(original, self, given);
  });

  // A script learns its context only when it runs. So it is compiled as it is, and a twin runs.
  /** @type {WeakMap<object, {given: any[], twin?: object}>} */
  const made = new WeakMap();
  vm.Script = new Proxy(Script, {
    construct(original, given, newTarget) {
      const script = construct(original, given, newTarget === vm.Script ? original : newTarget);
      weakSet(made, script, { given });
      return script;
    },
  });
  Script.prototype.constructor = vm.Script;

  // These make a script with the original class, and run it at once.
  /** @type {{given: any[], twin?: object} | undefined} */
  let aboutToRun;
  for (const [name, optionsAt] of Object.entries({ runInThisContext: 1, runInContext: 2, runInNewContext: 2 })) {
    wrap(vm, name, (original, self, given) => {
      aboutToRun = { given: [given[0], given[optionsAt]] };
      try {
        return apply(original, self, given);
      } finally {
        aboutToRun = undefined;
      }
    });
  }

  for (const name of ['runInThisContext', 'runInContext']) {
    wrap(Script.prototype, name, (original, self, given) => {
      const known = weakGet(made, self) ?? aboutToRun;
      aboutToRun = undefined;
      const context = name === 'runInContext' ? (given[0] ?? null) : undefined;
      const prepared = known && prepare(known.given[0], known.given[1], 'script', context);
      if (!prepared) return apply(original, self, given);
      known.twin ??= new Script(prepared.code, known.given[1]);
      return prepared.script.probe(0, apply(original, known.twin, given));
    });
  }
}

module.exports = { hookVm };
