// What must work on every platform. scripts/test-platform runs this under emulation, and the workflow
// on the real systems.
//
//   JITSCOPE      the binary
//   NODE_FOLDER   the folder of the Node to record, if it is not the one on PATH
//   RUNNER        wine64, if Linux cannot start the binary itself
//   CTRL_C        for Windows, ctrl-c.c compiled
//   SLOWNESS      how many times as slow as this machine an emulator is
//   KEEP          keeps each check's folder
import assert from 'node:assert/strict';
import { mkdirSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { KILLED_BY_CTRL_C, Project, find, isIn, isWindows, slowness } from './project.mjs';

const MILLIS = `${400 * slowness}`;

/** @param {any} report */
function assertSampledByUs({ notes, ticks }) {
  assert.doesNotMatch(notes.join('\n'), /own ticks|addon|not recorded/);
  assert.ok(ticks.total > 100 && ticks.unresolved * 20 < ticks.total, JSON.stringify(ticks));
}

/** @type {(report: any, names: string[]) => void} */
function assertRan(report, names) {
  for (const name of names) find(report.functions, (row) => row.name === name && row.totalTicks > 5);
}

test('a planted site, deopt and hot line are found, and every command reads the recording', async (t) => {
  const project = new Project(t);
  const { stdout, stderr, report } = await project.record('--', 'node', '--allow-natives-syntax', 'planted/main.js');
  assert.equal(stdout, 'done\n');
  assert.match(stderr, / planted\/main\.js:\d+/);
  assertSampledByUs(report);
  const site = find(report.ics, (row) => isIn(row, 'inlined.js') && row.key === 'size');
  assert.deepEqual([site.function, site.line, site.state], ['sizeOf', project.line('planted/inlined.js', 'site'), 'megamorphic']);
  const deopt = find(report.deopts, (row) => isIn(row, 'inlined.js'));
  assert.deepEqual([deopt.line, deopt.reason], [project.line('planted/inlined.js', 'deopt'), 'not a Smi']);
  const grind = find(report.functions, (row) => row.name === 'grind');
  find(grind.lines, (row) => row.line === project.line('planted/main.js', 'hottest'));
  find(report.functions, (row) => row.kind === 'native' && /^(v8::|node::|uv_)/.test(row.name));

  assert.match((await project.jitscope('ics', 'recording', '--script', 'inlined')).stdout, /planted\/inlined\.js:2/);
  assert.match((await project.jitscope('deopts', 'recording')).stdout, /not a Smi/);
  const log = find(readdirSync(project.path('recording')), (name) => name.endsWith('.log'));
  assert.match((await project.jitscope('prof-process', `recording/${log}`)).stdout, /Statistical profiling result/);
  await project.jitscope('check', 'recording', '--save-baseline', 'base.json');
  assert.match(project.read('base.json'), /"(planted\/)?inlined\.js"/);
  assert.match((await project.jitscope('check', 'recording', '--baseline', 'base.json')).stdout, /Passed/);
  assert.deepEqual(JSON.parse((await project.jitscope('diff', 'recording', 'recording', '--json')).stdout).appeared, []);
  await project.jitscope('export', 'recording', '--format', 'cpuprofile', '-o', 'a.cpuprofile');
  assertRan(await project.report('a.cpuprofile'), ['grind']);
  await project.jitscope('report', 'recording', '--html', 'page.html');
  assert.match(project.read('page.html'), /^<!doctype html>/i);
});

test('each of two sites gets its own share of the time', async (t) => {
  const project = new Project(t);
  const { report } = await project.record('--', 'node', 'two-sites.js', `${2 * Number(MILLIS)}`);
  const [often, seldom] = ['often', 'seldom'].map((mark) => {
    return find(report.ics, (row) => isIn(row, 'two-sites.js') && row.line === project.line('two-sites.js', mark) && row.state === 'megamorphic');
  });
  assert.equal(often.precision, 'site');
  // The rest of the run reads the clock, which is slow under Wine.
  const { totalTicks } = find(report.functions, (row) => isIn(row, 'two-sites.js') && row.name === 'main');
  assert.ok(often.ticks > 3 * seldom.ticks && often.ticks * 3 > totalTicks, `${often.ticks}, ${seldom.ticks} of ${totalTicks}`);
});

for (const [tier, flags] of Object.entries({ baseline: ['--no-opt', '--no-maglev'], 'mid-tier': ['--maglev', '--no-turbofan'] })) {
  test(`time in ${tier} code has its line, even in a light recording`, async (t) => {
    const project = new Project(t);
    const hasMaglev = await project.start(['node', '-p', 'process.config.variables.v8_enable_maglev']).ended;
    if (tier === 'mid-tier' && hasMaglev.stdout.trim() === '0') return t.skip('this Node is built without Maglev');
    const { report } = await project.record('--light', '--', 'node', ...flags, 'tiers.js', MILLIS);
    assertSampledByUs(report);
    // The jump into a cache can cost as much as any lookup, so which site costs most depends on the CPU.
    const site = find(report.ics, (row) => isIn(row, 'tiers.js') && row.key === 'x' && row.ticks * 20 > report.ticks.total);
    assert.deepEqual([site.line, site.precision], [project.line('tiers.js', 'costly'), 'site']);
    find(report.functions, (row) => isIn(row, 'tiers.js') && row.tiers[tier] > 5);
  });
}

test('causes are found at their lines', async (t) => {
  const project = new Project(t);
  project.copy('crates/jitscope-v8/pairs', 'pairs');
  project.copy('crates/jitscope-v8/run-pairs.js', 'run-pairs.js');
  const causes = ['atomics-wait', 'intl-formatter', 'json-clone', 'linear-search', 'regexp-backtracking', 'short-lived-objects', 'sync-io'];
  const { report } = await project.record('--', 'node', 'run-pairs.js', 'slow', MILLIS, ...causes);
  for (const cause of causes) {
    const finding = find(report.findings, (row) => row.diagnosis === cause && isIn(row, `${cause}.js`));
    if (finding.precision === 'expression') assert.equal(finding.line, project.line(`pairs/${cause}.js`, 'culprit'), cause);
  }
});

for (const mode of [[], ['--light']]) {
  test(`children and workers are recorded ${mode}`, async (t) => {
    const project = new Project(t);
    const { stdout, report } = await project.record(...mode, '--', 'node', 'family.js');
    assert.equal(stdout, 'forked []\nbyExecPath []\nbyName []\nbyShell []\n');
    assert.equal(report.isolates.length, 6);
    assertSampledByUs(report);
    assertRan(report, ['forked', 'byExecPath', 'byName', 'byShell', 'inWorker']);
  });
}

test('workers that start and end under fast sampling do no harm', { skip: !isWindows && 'only its stacks are unwound by tables' }, async (t) => {
  const project = new Project(t);
  const inTurn = "(async () => { for (let i = 0; i < 150; i++) await events.once(new worker_threads.Worker('', { eval: true }), 'exit'); })()";
  await project.jitscope('run', '--light', '--rate', '10000', '--', 'node', '-e', inTurn);
});

test('a script that npm runs is recorded in full', { skip: !isWindows && 'npm.cmd is what differs' }, async (t) => {
  const project = new Project(t);
  project.write('package.json', '{"scripts": {"test": "node family.js byNpm"}}');
  const { stdout, report } = await project.record('--', 'npm', 'test', '--no-update-notifier');
  assert.match(stdout, /byNpm \[\]/);
  assert.doesNotMatch(report.notes.join('\n'), /as by --light/);
  assertRan(report, ['byNpm']);
  find(report.packages, (row) => row.name === 'npm');
});

test('a node.cmd on PATH, as Yarn has, is used where it would be without jitscope', { skip: !isWindows }, async (t) => {
  const project = new Project(t);
  mkdirSync(project.path('wrappers'));
  // If jitscope took `node.exe` to mean this file again, only the count would end the loop.
  const lines = ['@set DEPTH=%DEPTH%x', '@if %DEPTH%==xxxx exit 9', '@echo wrapped', '@node.exe %*'];
  project.write('wrappers/node.cmd', lines.join('\r\n'));
  project.programFolders.unshift(project.path('wrappers'));
  const { stdout, report } = await project.record('--', 'node', 'family.js');
  assert.equal(stdout.replaceAll('\r', ''), 'wrapped\nforked []\nbyExecPath []\nbyName []\nwrapped\nbyShell []\n');
  assertSampledByUs(report);
  assertRan(report, ['forked', 'byExecPath', 'byName', 'byShell', 'inWorker']);
});

test('types are counted, and written with paths that git takes', async (t) => {
  const project = new Project(t);
  mkdirSync(project.path('src'));
  project.write('src/a.mjs', project.read('typed.mjs'));
  project.write('src/b.js', "import('./a.mjs').then(function loaded(module) { return module.lengthOf([]); });");
  const { report } = await project.record('--types', '--include', 'src/*', '--', 'node', 'src/b.js');
  assert.doesNotMatch(report.notes.join('\n'), /addon|without probes|matches no/);
  const { types } = find(report.types, (row) => row.function === 'lengthOf').parameters[0];
  assert.deepEqual(Object.fromEntries(types.map((/** @type {any} */ it) => [it.name, it.count])), { Point: 750, string: 250, Array: 1 });
  find(report.types, (row) => row.function === 'loaded');
  assert.match((await project.jitscope('types', 'recording', '--jsdoc')).stdout, /^\+\+\+ b\/src\/a\.mjs$/m);
});

test('a process that outlives the command does not keep the others from being read', async (t) => {
  const project = new Project(t);
  const start = "child_process.spawn(process.execPath, ['stoppable.js'], { detached: true, stdio: 'ignore' }).unref();";
  const { stderr } = await project.jitscope('run', '--', 'node', '-e', `${start} while (!fs.existsSync('ready')) require('./work.js')(function waits() {}, 5);`);
  await project.start(['node', '-e', `process.kill(${project.read('ready')})`]).ended;
  assert.match(stderr, /Hottest functions/);
  assert.equal(/still being written/.test(stderr.replace(/\s+/g, ' ')), isWindows, stderr);
});

test('the status is the command’s own', async (t) => {
  const project = new Project(t);
  assert.equal((await project.startJitscope('run', '--light', '--', 'node', '-e', 'process.exit(7)').ended).status, 7);
  const missing = await project.startJitscope('run', '--', 'no-such-program').ended;
  assert.deepEqual([missing.status, /command not found/.test(missing.stderr)], [127, true]);
});

test('Ctrl-C reaches the program once, and the recording is kept', async (t) => {
  const project = new Project(t);
  for (const handles of [['handles'], []]) {
    const words = [process.env.JITSCOPE ?? '', 'run', '--light', '-o', 'recording', '--', 'node', 'stoppable.js', ...handles];
    assert.equal(await project.statusAfterCtrlC(words), handles.length > 0 ? 41 : KILLED_BY_CTRL_C);
    assertRan(await project.report('recording'), ['busy']);
  }
});

test('attach records a Node that is running, and leaves it running', async (t) => {
  const project = new Project(t);
  const { pid, ended } = project.start(['node', '--inspect-port=0', 'stoppable.js']);
  try {
    await project.until('ready');
    await project.jitscope('attach', project.read('ready'), '--duration', `${slowness}s`, '-o', 'recording');
    const report = await project.report('recording');
    assertRan(report, ['busy']);
    assert.doesNotMatch(report.notes.join('\n'), /still open/);
    assert.equal(await Promise.race([ended, 'running']), 'running');
  } finally {
    process.kill(pid, 'SIGKILL');
    await ended;
  }
});

test('recordings from Linux and from Windows open whole', async (t) => {
  const project = new Project(t);
  project.copy('crates/jitscope-cli/tests/fixtures/recordings-1', 'stored');
  for (const name of ['node', 'windows']) {
    const report = await project.report(`stored/${name}`);
    find(report.findings, (row) => row.title === 'megamorphic load of .size (24 shapes)' && isIn(row, 'src/shapes.ts') && row.line === 21);
    assert.match((await project.jitscope('report', `stored/${name}`)).stdout, / src\/shapes\.ts:21/, name);
  }
});
