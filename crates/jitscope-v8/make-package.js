// Writes a package for the pairs that load and compile code.
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');

/**
 * @param {number} parts How many modules its index imports.
 * @param {number} functions How many functions each has.
 * @param {number} length How many lines each of those has.
 * @returns {string} Its folder, which is removed when the process ends.
 */
function makePackage(parts, functions, length = 12) {
  const home = fs.mkdtempSync(`${os.tmpdir()}/pair-`);
  process.on('exit', () => fs.rmSync(home, { recursive: true }));
  const folder = `${fs.realpathSync(home)}/node_modules/library`;
  fs.mkdirSync(folder, { recursive: true });
  /** @type {(count: number, line: (_: unknown, n: number) => string) => string} */
  const lines = (count, line) => Array.from({ length: count }, line).join('\n');
  const body = lines(length, (_, n) => `  if (x === ${n + 2}) return [x, ${n}].map((y) => y + x).length;`);
  for (let part = 0; part < parts; part++) {
    fs.writeFileSync(`${folder}/part${part}.js`, lines(functions, (_, n) => `exports.f${n} = (x) => {\n${body}\n  return ${n};\n};`));
  }
  fs.writeFileSync(`${folder}/index.js`, lines(parts, (_, n) => `exports.part${n} = require('./part${n}.js');`));
  return folder;
}

/**
 * A program loads its modules only once, so each round is a process.
 * @type {(file: string, args: string[], env?: Record<string, string>) => string}
 */
const runAgain = (file, args, env) => `${execFileSync(process.execPath, [file, ...args], { env })}`;

module.exports = { makePackage, runAgain };
