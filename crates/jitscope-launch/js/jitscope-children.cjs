// Brings child processes and workers into the recording.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const threads = require('node:worker_threads');

/** @typedef {import('./jitscope-preload.cjs').Settings} Settings */

/**
 * Sends every way of starting `process.execPath` through the shim.
 * @param {Settings} settings
 */
function followChildren(settings) {
  /** @type {any} */
  const childProcess = require('node:child_process');
  const { shim } = settings;
  const node = process.execPath;
  const realNode = `--jitscope-node=${node}`;
  const isRecording = () => fs.existsSync(shim);

  /** @param {string} word */
  const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  /** @param {string} script A shell command. */
  const throughShim = (script) => {
    const start = [node, `"${node}"`, `'${node}'`].find((word) => `${script} `.startsWith(`${word} `));
    return start ? `${quoted(shim)} ${quoted(realNode)}${script.slice(start.length)}` : script;
  };
  /**
   * Yarn and version managers put a folder with their own `node` in front of ours.
   * @param {string} list
   */
  const shimFirst = (list) => {
    const [ours, folders] = [path.dirname(shim), list.split(path.delimiter)];
    if (!folders.includes(ours)) return list;
    return [ours, ...folders.filter((folder) => folder !== ours)].join(path.delimiter);
  };

  const { spawn } = childProcess.ChildProcess.prototype;
  /** @param {{file: string, args?: string[], envPairs?: string[], uid?: number}} options */
  childProcess.ChildProcess.prototype.spawn = function (options) {
    if (!Array.isArray(options?.args) || !isRecording()) return spawn.call(this, options);
    const { file, args } = options;
    const changed = { ...options };
    if (options.uid != null && options.uid !== process.getuid?.()) {
      // Another user cannot read the preload, and Node would refuse to start.
      const preload = `--require="${settings.assets.preload}"`;
      changed.envPairs = options.envPairs?.map((pair) => pair.replace(preload, ''));
    } else {
      changed.envPairs = options.envPairs?.map((pair) =>
        pair.startsWith('PATH=') ? `PATH=${shimFirst(pair.slice(5))}` : pair,
      );
      if (file === node) Object.assign(changed, { file: shim, args: [args[0], realNode, ...args.slice(1)] });
      else if (args[1] === '-c' && args[2]) changed.args = [args[0], '-c', throughShim(args[2]), ...args.slice(3)];
    }
    const result = spawn.call(this, changed);
    Object.assign(this, { spawnfile: file, spawnargs: args });
    return result;
  };

  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    childProcess[name] = new Proxy(childProcess[name], {
      apply(original, self, /** @type {any[]} */ given) {
        const [file, ...rest] = given;
        if (typeof file !== 'string' || !isRecording()) return Reflect.apply(original, self, given);
        const args = Array.isArray(rest[0]) || (rest[0] == null && rest.length > 1) ? (rest.shift() ?? []) : [];
        if (rest[0] != null && typeof rest[0] !== 'object') return Reflect.apply(original, self, given);
        const options = { ...rest[0] };
        if (options.env?.PATH) options.env = { ...options.env, PATH: shimFirst(options.env.PATH) };
        if (name === 'execSync') return original(throughShim(file), options);
        if (options.shell) return original(throughShim(file), args, options);
        if (file === node) return original(shim, [realNode, ...args], { argv0: node, ...options });
        return original(file, args, options);
      },
    });
  }
}

/**
 * A worker that is given both its own flags and its own environment would inherit no preload.
 * @param {Settings} settings
 */
function followWorkers(settings) {
  // There, a worker with its own environment ignores its parent's flags.
  const envDropsFlags = process.versions.node.startsWith('18.');
  const Worker = new Proxy(threads.Worker, {
    construct(original, [file, options], target) {
      const flags = options?.execArgv ?? (options?.env instanceof Object && envDropsFlags ? [] : undefined);
      if (!Array.isArray(flags)) return Reflect.construct(original, [file, options], target);
      const execArgv = [`--require=${settings.assets.preload}`, ...flags];
      return Reflect.construct(original, [file, { ...options, execArgv }], target);
    },
  });
  Object.assign(threads, { Worker });
}

module.exports = { followChildren, followWorkers };
