// Brings child processes into the recording.
'use strict';

const { existsSync } = require('node:fs');
const { delimiter, sep } = require('node:path');
const { append, binding, includes, replaceAll, slice, startsWith } = require('./jitscope-captured.cjs');

const { apply } = Reflect;
const { isArray } = Array;
const { execPath: node, geteuid } = process;

/**
 * What Node hands to the system.
 * @typedef {{file: string, args: string[], envPairs: string[], cwd?: string, uid?: number | null}} Spawn
 */

/** @param {string} word */
const quoted = (word) => `'${replaceAll(word, "'", "'\\''")}'`;

/** @param {import('./jitscope-preload.cjs').Settings} settings */
function followChildren({ program, session, stubOption }) {
  const user = geteuid?.();
  const bin = `${session}${sep}bin`;
  const windows = process.platform === 'win32' ? require('./jitscope-windows.cjs') : undefined;
  /** @type {(pair: string, name: string) => boolean} */
  const sets = (pair, name) => (windows ? windows.sets(pair, name) : startsWith(pair, `${name}=`));
  const sessionOption = `--jitscope-session=${session}`;

  /** @param {string} script A shell command. */
  const throughShim = (script) => {
    const words = [node, `"${node}"`, `'${node}'`];
    for (let index = 0; index < words.length; index++) {
      if (!startsWith(`${script} `, `${words[index]} `)) continue;
      return `${quoted(program)} ${quoted(sessionOption)} ${script}`;
    }
    return script;
  };

  /**
   * An environment that the program has made without our PATH is left as it is.
   * @param {string[]} given
   * @param {boolean} mayAddStub
   */
  const environment = (given, mayAddStub) => {
    const pairs = append([], given);
    let isInherited = false;
    let options = pairs.length;
    for (let index = 0; index < pairs.length; index++) {
      if (sets(pairs[index], 'NODE_OPTIONS')) options = index;
      const folders = sets(pairs[index], 'PATH') ? `${delimiter}${slice(pairs[index], 5)}${delimiter}` : '';
      const ours = `${delimiter}${bin}${delimiter}`;
      if (!includes(folders, ours)) continue;
      // Yarn and version managers put a folder with their own `node` in front of ours.
      pairs[index] = `${slice(pairs[index], 0, 5)}${bin}${slice(replaceAll(folders, ours, delimiter), 0, -1)}`;
      isInherited = true;
    }
    if (!isInherited || !mayAddStub) return pairs;
    const own = options < pairs.length ? ` ${slice(pairs[options], 'NODE_OPTIONS='.length)}` : '';
    if (!includes(own, stubOption)) pairs[options] = `NODE_OPTIONS=${stubOption}${own}`;
    return pairs;
  };

  /** @type {(spawn: Spawn) => Partial<Spawn>} What to change. */
  const changes = (spawn) => {
    const { file, args, envPairs, uid } = spawn;
    // Another user may be unable to run the shim, and could not write to the recording.
    if (!isArray(args) || !isArray(envPairs) || (uid ?? geteuid?.()) !== user) return {};
    if (!existsSync(`${session}/session.json`) || !existsSync(program)) return {};
    if (windows) {
      const direct = windows.startDirectly(spawn, { program, sessionOption, bin }, environment(envPairs, false));
      return direct ?? { envPairs: environment(envPairs, !includes(args[args.length - 1] ?? '', 'NODE_OPTIONS')) };
    }
    if (file === node && existsSync(node)) {
      const shimArgs = append([args[0], sessionOption, node], args, 1);
      return { file: program, args: shimArgs, envPairs: environment(envPairs, false) };
    }
    const script = args[1] === '-c' && typeof args[2] === 'string' ? args[2] : undefined;
    // A script may give NODE_OPTIONS a value only if it has none.
    const changed = environment(envPairs, !includes(script ?? '', 'NODE_OPTIONS'));
    return { envPairs: changed, args: script ? append([args[0], '-c', throughShim(script)], args, 3) : args };
  };

  for (const holder of [binding('process_wrap').Process.prototype, binding('spawn_sync')]) {
    const { spawn } = holder;
    /** @param {any[]} given */
    holder.spawn = function (...given) {
      if (typeof given[0] === 'object') return apply(spawn, this, [{ ...given[0], ...changes(given[0]) }]);
      // Node 26 passes the parts one by one.
      const changed = changes({ file: given[0], args: given[1], cwd: given[2], envPairs: given[3], uid: given[6] });
      const start = [changed.file ?? given[0], changed.args ?? given[1], given[2], changed.envPairs ?? given[3]];
      return apply(spawn, this, append(start, given, 4));
    };
  }
}

module.exports = { followChildren };
