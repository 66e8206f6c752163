// On Windows the shim cannot become Node. Standing between a Node and its child, it would change the
// child's pid and lose its channel. So the shim is only asked how to start the child.
'use strict';

const { append, binding, exec, includes, slice, uncurry } = require('./jitscope-captured.cjs');

const { apply } = Reflect;
const { parse } = JSON;
const { execPath: node } = process;
const toUpperCase = uncurry(String.prototype.toUpperCase);
const textOf = uncurry(Buffer.prototype.toString);
const spawnSync = binding('spawn_sync');
const { spawn: run } = spawnSync;

const NODE_BY_NAME = /^node(\.exe)?$/i;
const STDIO = [{ type: 'ignore' }, { type: 'pipe', readable: false, writable: true }, { type: 'ignore' }];

/** @typedef {import('./jitscope-children.cjs').Spawn} Spawn */

/** @type {(pair: string, name: string) => boolean} Whether an entry of an environment sets this variable. */
const sets = (pair, name) => toUpperCase(slice(pair, 0, name.length + 1)) === `${toUpperCase(name)}=`;

/**
 * @param {Spawn} spawn
 * @param {{program: string, sessionOption: string, bin: string}} shim
 * @param {string[]} envPairs
 * @returns {Partial<Spawn> | undefined} What to change, if the child is a Node.
 */
function startDirectly({ file, args, cwd }, { program, sessionOption, bin }, envPairs) {
  let isOnPath = false;
  for (let index = 0; index < envPairs.length; index++) isOnPath ||= sets(envPairs[index], 'PATH') && includes(envPairs[index], bin);
  if (file !== node && !(isOnPath && exec(NODE_BY_NAME, file))) return undefined;

  const question = append([program, '--jitscope-ask', sessionOption, file === node ? node : `${bin}\\node.exe`], args, 1);
  const { status, output } = apply(run, spawnSync, [{ file: program, args: question, envPairs, cwd, stdio: STDIO, windowsHide: true }]);
  if (status !== 0) return undefined;
  /** @type {{file: string, args: string[], variables: [string, string | null][]}} */
  const answer = parse(textOf(output[1]));
  let pairs = envPairs;
  for (let index = 0; index < answer.variables.length; index++) pairs = withVariable(pairs, answer.variables[index]);
  return { file: answer.file, args: append([args[0]], answer.args), envPairs: pairs };
}

/** @type {(given: string[], variable: [string, string | null]) => string[]} */
function withVariable(given, { 0: name, 1: value }) {
  const pairs = value === null ? [] : [`${name}=${value}`];
  for (let index = 0; index < given.length; index++) if (!sets(given[index], name)) pairs[pairs.length] = given[index];
  return pairs;
}

module.exports = { sets, startDirectly };
