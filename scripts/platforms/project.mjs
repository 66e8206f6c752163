// A folder in which the checks run jitscope, natively or by way of Wine.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, cpSync, existsSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const CHECKOUT = resolve(import.meta.dirname, '../..');
const LONGEST_RUN_MS = 600_000;
const { JITSCOPE: binary = '', NODE_FOLDER: nodeFolder, RUNNER: runner, CTRL_C: presser = '' } = process.env;

export const isWindows = binary.endsWith('.exe');
/** What Ctrl-C makes of a program that does not handle it. */
export const KILLED_BY_CTRL_C = isWindows ? 0xc000013a : 'SIGINT';
export const isWine = runner === 'wine64';
/** How many times as long programs must work, for an emulator to get as far. */
export const slowness = Number(process.env.SLOWNESS ?? 1);

export class Project {
  env = { ...process.env };
  /** These go in front of PATH. */
  programFolders = [nodeFolder];

  /** @param {import('node:test').TestContext} test */
  constructor(test) {
    // A space and a letter outside ASCII must get through every command line and variable.
    this.folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'my prøject ')));
    test.after(() => process.env.KEEP || rmSync(this.folder, { recursive: true, maxRetries: 5 }));
    for (const source of ['crates/jitscope-cli/tests/programs', 'scripts/platforms/programs']) this.copy(source, '.');
  }

  /** @type {(source: string, name: string) => void} Copies from the checkout. */
  copy = (source, name) => cpSync(join(CHECKOUT, source), this.path(name), { recursive: true });
  /** @param {string} name */
  path = (name) => join(this.folder, name);
  /** @param {string} name */
  read = (name) => readFileSync(this.path(name), 'utf8');
  /** @type {(name: string, text: string) => void} */
  write = (name, text) => writeFileSync(this.path(name), text);

  /** @type {(name: string, mark: string) => number} The line that ends in this comment. */
  line(name, mark) {
    const lines = this.read(name).split(/\r?\n/);
    return 1 + lines.findIndex((line) => line.endsWith(`// ${mark}`));
  }

  /** @param {string} name A file that a program makes when it has started. */
  async until(name) {
    for (let waited = 0; !existsSync(this.path(name)); waited += 50) {
      assert.ok(waited < 120_000, 'the program did not start');
      await sleep(50);
    }
  }

  /**
   * Output goes to files, since a Node under Wine cannot use a pipe of Linux's.
   * @param {string[]} words
   */
  start(words) {
    const stem = join(mkdtempSync(this.path('output-')), 'std');
    const files = ['out', 'err'].map((name) => openSync(stem + name, 'w'));
    const env = { ...this.env };
    const path = isWine ? 'WINEPATH' : (Object.keys(env).find((name) => /^path$/i.test(name)) ?? 'PATH');
    env[path] = [...this.programFolders, env[path]].filter(Boolean).join(isWine ? ';' : delimiter);
    for (const name of ['JITSCOPE', 'NODE_TEST_CONTEXT']) delete env[name];
    const [program, ...rest] = runner ? [runner, ...words] : words;
    const child = spawn(program, rest, { cwd: this.folder, env, stdio: ['ignore', ...files], detached: process.platform !== 'win32' });
    files.forEach((file) => closeSync(file));
    const limit = setTimeout(() => child.kill('SIGKILL'), LONGEST_RUN_MS);
    const ended = once(child, 'exit').then(([status, signal]) => {
      clearTimeout(limit);
      return { status, signal, stdout: readFileSync(`${stem}out`, 'utf8'), stderr: readFileSync(`${stem}err`, 'utf8') };
    });
    return { pid: child.pid ?? 0, ended };
  }

  /** @param {string[]} words Ctrl-C is pressed once the file `ready` exists. */
  async statusAfterCtrlC(words) {
    rmSync(this.path('ready'), { force: true });
    if (isWindows) {
      assert.equal((await this.start([presser, '--', ...words]).ended).status, 0);
      return Number(this.read('status'));
    }
    const { pid, ended } = this.start(words);
    await this.until('ready');
    process.kill(-pid, 'SIGINT');
    const { status, signal } = await ended;
    return status ?? signal;
  }

  /** @param {string[]} words */
  startJitscope = (...words) => this.start([binary, ...words]);

  /** @param {string[]} words */
  async jitscope(...words) {
    const result = await this.startJitscope(...words).ended;
    assert.equal(result.status, 0, result.stderr);
    return result;
  }

  /** @param {string[]} words The options of `run`, and the command. */
  async record(...words) {
    const { stdout, stderr } = await this.jitscope('run', '-o', 'recording', ...words);
    return { stdout, stderr, report: await this.report('recording') };
  }

  /** @type {(recording: string) => Promise<any>} It must be whole. */
  async report(recording) {
    const report = JSON.parse((await this.jitscope('report', recording, '--json')).stdout);
    assert.deepEqual([report.gaps, report.records.skipped], [[], {}]);
    return report;
  }
}

/** @type {(row: any, name: string) => boolean} */
export const isIn = (row, name) => `${row.script}`.replaceAll('\\', '/').endsWith(`/${name}`);

/** @type {(rows: any[], test: (row: any) => unknown) => any} */
export function find(rows, test) {
  const brief = rows.slice(0, 12).map(({ name, title, key, script, line, selfTicks }) => ({ name, title, key, script, line, selfTicks }));
  return rows.find(test) ?? assert.fail(`nothing fits ${test} in ${JSON.stringify(brief)}`);
}
