#!/usr/bin/env node
// Starts the binary for this platform. Signals reach it, and the exit status is its own.
'use strict';

const { spawn } = require('node:child_process');
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const PASSED_ON = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGALRM']);

const isWindows = process.platform === 'win32';
const args = process.argv.slice(2);

/** @type {(problem: string) => never} */
function fail(problem) {
  console.error(`jitscope: ${problem}`);
  process.exit(2);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = isWindows ? 'jitscope.exe' : 'jitscope';
  const inside = join(__dirname, platform, name);
  try {
    return existsSync(inside) ? inside : require.resolve(`@jitscope/${platform}/${name}`);
  } catch {
    fail(`@jitscope/${platform} is not installed. There may be no build for this platform, or optional dependencies were left out.`);
  }
}

/**
 * A signal to the whole process group has reached the binary already, and must not come twice. So a
 * witness sits in the group, as under `jitscope run`. If it still answers, the signal was ours alone.
 * @param {string} binary
 * @param {import('node:child_process').ChildProcess} child
 */
function passSignalsOn(binary, child) {
  /** @type {NodeJS.Signals[]} */
  const asked = [];
  const startWitness = () => {
    const started = spawn(binary, ['--jitscope-witness'], { stdio: ['pipe', 'pipe', 'ignore'] });
    started.stdin.on('error', () => {});
    started.stdout.on('data', ({ length }) => asked.splice(0, length).forEach((signal) => child.kill(signal)));
    started.on('exit', (_, signal) => {
      // Its own signal may reach this process later, so that is given time to go unanswered.
      if (signal) setTimeout(replaceWitness, 50);
    });
    return started.on('error', () => {});
  };
  const replaceWitness = () => {
    asked.length = 0;
    witness = startWitness();
  };
  let witness = startWitness();
  for (const signal of PASSED_ON) {
    process.on(signal, () => {
      asked.push(signal);
      witness.stdin.write('?');
    });
  }
}

/** @param {string} binary */
function standIn(binary) {
  const child = spawn(binary, args, { stdio: 'inherit' });
  child.on('error', (error) => fail(`${binary} cannot be started (${error.message})`));
  child.on('exit', (status, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    process.exit(signal ? 128 + require('node:os').constants.signals[signal] : status);
  });
  // The console sends these to every process.
  if (isWindows) ['SIGINT', 'SIGBREAK', 'SIGHUP'].forEach((signal) => process.on(signal, () => {}));
  else passSignalsOn(binary, child);
}

const binary = findBinary();
// From Node 22.15, this process can become the binary.
if (process.execve && !isWindows) process.execve(binary, [binary, ...args], process.env);
else standIn(binary);
