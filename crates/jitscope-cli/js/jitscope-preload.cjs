// Runs before the program in every Node process and worker of a `jitscope run`.
// It must never throw, print or keep the process alive.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const threads = require('node:worker_threads');

/**
 * @typedef {object} Settings What `run` wrote to session.json.
 * @property {string} recording
 * @property {string} notes
 * @property {string} shim
 * @property {{preload: string}} assets
 */

/** @returns {Settings | undefined} Nothing once the run has ended. */
function findSettings() {
  // A worker may have been given an environment of its own.
  const inherited = threads.getEnvironmentData('jitscope');
  if (inherited) return /** @type {Settings} */ (inherited);
  const file = path.join(process.env.JITSCOPE_SESSION ?? '', 'session.json');
  if (!process.env.JITSCOPE_SESSION || !fs.existsSync(file)) return undefined;
  const settings = JSON.parse(fs.readFileSync(file, 'utf8'));
  threads.setEnvironmentData('jitscope', settings);
  return settings;
}

/**
 * Says in the recording what could not be recorded.
 * @param {Settings} settings
 * @param {string} sentence
 */
function note(settings, sentence) {
  try {
    fs.appendFileSync(settings.notes, `${sentence.replaceAll('\n', ' ')}\n`);
  } catch {
    // There is nowhere else to say it.
  }
}

/**
 * Takes our flags out of `process.execArgv`. Programs pass that list to workers, which refuse them.
 * @param {Settings} settings
 * @returns {string[]} The flags.
 */
function hideFlags(settings) {
  const logFile = `--logfile=${settings.recording.replaceAll('%', '%%')}/`;
  const first = process.execArgv.findIndex((flag) => flag.startsWith(logFile));
  const last = process.execArgv.indexOf(`--require=${settings.assets.preload}`, first);
  return first < 0 || last < 0 ? [] : process.execArgv.splice(first, last - first + 1);
}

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

/** @type {Settings | undefined} */
let settings;
try {
  settings = findSettings();
  if (settings) {
    const flags = hideFlags(settings);
    followChildren(settings);
    if (threads.isMainThread && flags.length === 0) {
      const script = process.argv[1] ?? process.execPath;
      note(settings, `${script} was not recorded: its Node was started by a full path. Start it as \`node\`.`);
    }
  }
} catch (error) {
  if (settings) note(settings, `The preload failed, so child processes may be missing: ${error}`);
}
