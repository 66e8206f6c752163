// A preload that applies one of edits.js to the text of modules as they load. The installed files stay as they are.
//
//   EDIT=acorn node --require ./apply-edit.js workloads/acorn.js
const assert = require('node:assert');
const Module = require('node:module');

const pending = { ...require('./edits.js')[process.env.EDIT ?? '']?.replace };
const prototype = /** @type {{_compile: (text: string, file: string, ...rest: unknown[]) => unknown}} */ (
  /** @type {unknown} */ (Module.prototype)
);
const compile = prototype._compile;

prototype._compile = function (text, file, ...rest) {
  for (const ending of Object.keys(pending).filter((it) => file.endsWith(`/${it}`))) {
    for (const [before, after] of pending[ending]) {
      assert.equal(text.split(before).length, 2, `${file} must hold this once: ${before}`);
      text = text.replace(before, () => after);
    }
    delete pending[ending];
  }
  return compile.call(this, text, file, ...rest);
};
process.on('exit', () => assert.deepEqual(Object.keys(pending), [], 'these files were never loaded'));
