// The library on arm64, by way of the C example. scripts/test-platform runs this under QEMU.
//
//   LIBRARY   the folder that has the shared C library
//   CC        a C compiler for it
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { Project, find } from './project.mjs';

const { LIBRARY = '', CC = '' } = process.env;
const ELF_ARM64 = 183;

/** @param {import('node:test').TestContext} t */
function built(t) {
  const project = new Project(t);
  for (const part of ['examples/jit.c', 'include']) project.copy(`crates/jitscope-capi/${part}`, part);
  symlinkSync(`${LIBRARY}/libjitscope_capi.so`, project.path('libjitscope.so.1'));
  const flags = ['-g', '-O1', '-fno-omit-frame-pointer', '-Iinclude', '-Wl,-rpath,$ORIGIN'];
  execFileSync(CC, [...flags, 'examples/jit.c', `${LIBRARY}/libjitscope_capi.so`, '-o', 'jit'], { cwd: project.folder });
  return project;
}

test('the sampler finds the hot line, and its native caller', async (t) => {
  const project = built(t);
  assert.equal((await project.start(['./jit', '30000000', 'recording']).ended).status, 0);
  const { functions, ticks } = await project.report('recording');
  const work = find(functions, (row) => row.name === 'work');
  assert.ok(find(work.lines, (row) => row.line === 2).ticks * 2 > ticks.total, JSON.stringify(work));
  assert.ok(find(functions, (row) => row.name === 'main').totalTicks >= work.selfTicks * 0.9);
});

test('the jitdump and the perf map are arm64’s', async (t) => {
  const project = built(t);
  project.env.JITSCOPE_LISTEN = 'jitdump=.,perf-map';
  const { pid, ended } = project.start(['./jit']);
  assert.equal((await ended).status, 0);
  const map = readFileSync(`/tmp/perf-${pid}.map`, 'utf8');
  rmSync(`/tmp/perf-${pid}.map`);
  assert.match(map, /^[0-9a-f]+ 40 .*work/);
  const dump = readFileSync(project.path(find(readdirSync(project.folder), (name) => name.endsWith('.dump'))));
  assert.equal(dump.readUInt32LE(12), ELF_ARM64);
  assert.ok(dump.includes('work.toy') && dump.includes(Buffer.from('fd7bbfa9fd030091', 'hex')));
});

test('GDB stops at a line of generated code, and unwinds through it', async (t) => {
  const project = built(t);
  project.env.JITSCOPE_LISTEN = 'gdb';
  const { ended } = project.start(['qemu-aarch64', '-g', 'gdb-socket', './jit']);
  await project.until('gdb-socket');
  const steps = [`set sysroot ${process.env.QEMU_LD_PREFIX}`, 'set solib-search-path .', 'target remote gdb-socket', 'set breakpoint pending on'];
  const commands = [...steps, 'break work.toy:2', 'continue', 'backtrace', 'kill'].flatMap((step) => ['-ex', step]);
  const { stdout, stderr } = await project.start(['gdb-multiarch', '--batch', '--nx', ...commands, './jit']).ended;
  await ended;
  assert.match(stdout, /#0 .*work.* at work\.toy:2\n#1 .* enter .*\n#2 .* main /, stderr);
});
