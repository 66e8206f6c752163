// Fills a fuzzer's corpus with small pieces of real input.
//
//   node fuzz/seed.mjs PARSER CORPUS
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { transformSync } from 'esbuild';

const MAX_BYTES = 29_000;
const TESTS = 'crates/jitscope-cli/tests';
const [parser, corpus] = process.argv.slice(2);

/** @param {string} file */
function read(file) {
  const bytes = fs.readFileSync(file);
  return (file.endsWith('.zst') ? zstdDecompressSync(bytes) : bytes).toString();
}

/** @param {string} pattern */
const readAll = (pattern) => fs.globSync(pattern).map(read);

/**
 * Short lines, evenly spread, and as many of each kind of record.
 * @param {string} text
 * @param {number} each
 */
function thin(text, each, offset = 0) {
  const lines = text.split('\n').filter((line) => line.length < 800);
  const kinds = Map.groupBy(lines.keys(), (index) => lines[index].split(',', 1)[0]);
  const kept = [...kinds].flatMap(([kind, indices]) => {
    // Findings need many ticks.
    const step = Math.ceil(indices.length / (kind === 'tick' ? 20 * each : each));
    return indices.filter((_, nth) => (nth + offset) % step === 0);
  });
  return kept.sort((a, b) => a - b).map((index) => `${lines[index]}\n`).join('');
}

/**
 * The records of the user's own script, which refer to each other.
 * @param {string} log
 */
function story(log) {
  const lines = log.split('\n');
  const start = lines.findIndex((line) => /^script-source,\d+,(file:\/\/)?\/srv\//.test(line));
  const own = lines.slice(start).filter((line) => !/node:|,Builtin,/.test(line));
  return `${lines[0]}\n${lines[start]}\n${thin(own.slice(1).join('\n'), 12)}`;
}

/** @param {string} folder */
function asOneCase(folder) {
  const sections = fs.readdirSync(folder).map((file) => {
    const [name, text] = [file.replace(/\.zst$/, ''), read(path.join(folder, file))];
    const small = name === 'symbols.json' ? '[]' : text.slice(0, 4000);
    const body = name.endsWith('.log') ? story(text) : small;
    return `=== ${name}\n${body}\n`;
  });
  return sections.sort((a, b) => a.length - b.length).join('');
}

function cpuProfile() {
  const flags = ['--cpu-prof', `--cpu-prof-dir=${corpus}`, '--cpu-prof-name=profile'];
  const program = [`${TESTS}/programs/two-sites.js`, '200'];
  execFileSync(process.execPath, [...flags, '--cpu-prof-interval=10000', ...program]);
  return read(path.join(corpus, 'profile'));
}

function icStatistics() {
  const file = path.join(corpus, 'statistics');
  const flags = ['--trace-event-categories=disabled-by-default-v8.ic_stats'];
  const program = "require('typescript').transpile('class A<T> { x?: T }')";
  execFileSync(process.execPath, [...flags, `--trace-event-file-pattern=${file}`, '-e', program]);
  const events = JSON.parse(read(file), (key, value) => (key === 'data' ? value.slice(0, 9) : value));
  fs.rmSync(file);
  return JSON.stringify({ traceEvents: events.traceEvents.slice(0, 8) });
}

function conversation() {
  const calls = Object.entries({
    'Debugger.enable': {},
    'Debugger.getScriptSource': { scriptId: '1' },
    'Runtime.enable': {},
    'Schema.getDomains': {},
    'Profiler.enable': {},
    'Profiler.setSamplingInterval': { interval: 100 },
    'Profiler.start': {},
    'Profiler.startTypeProfile': {},
    'Tracing.start': { traceConfig: { includedCategories: ['vm'], excludedCategories: ['a*'] } },
    'Tracing.getCategories': {},
    'Tracing.end': {},
    'Profiler.takeTypeProfile': {},
    'Profiler.stopTypeProfile': {},
    'Profiler.stop': {},
    'Profiler.disable': {},
  });
  return calls.map(([method, params], id) => JSON.stringify({ id, method, params })).join('\n');
}

/** The smallest recording that has samples in generated code, with its jitdump's first records. */
function perfFolder() {
  const folder = fs.mkdtempSync(path.join(corpus, 'perf-'));
  const program = 'function f(n) { for (let i = 0; i < 3e8; i++) n = (n * 31 + i) | 0; return n; } f(1)';
  const perf = 'record --quiet --no-buildid --no-bpf-event --synth=no -k mono -e cpu-clock:u -F 40 -g'.split(' ');
  execFileSync('perf', [...perf, process.execPath, '--perf-prof', '--no-logfile-per-isolate', '-e', program], { cwd: folder });
  const dump = fs.globSync('jit-*.dump', { cwd: folder })[0];
  const content = (/** @type {string} */ name) => fs.readFileSync(path.join(folder, name)).toString('latin1');
  const data = `=== perf.data\n${content('perf.data')}\n`;
  const cases = [`${data}=== ${dump}\n${content(dump).slice(0, 4000)}`, `${data}=== ${dump.replace(/jit(.*)dump/, 'perf$1map')}\n1000 20 JS:*f a.js:1:2\n`];
  fs.rmSync(folder, { recursive: true });
  return cases.map((text) => Buffer.from(text, 'latin1'));
}

function sourceMaps() {
  const source = 'class Store { async load(id: string) { return await id; } }\nexport const a = { b: () => new Store() };';
  return [{ minify: true }, { target: 'es2016' }, { keepNames: true }].flatMap((options) => {
    const { code, map } = transformSync(source, { loader: 'ts', sourcemap: true, sourcefile: 'é.ts', ...options });
    const sections = { version: 3, sections: [{ offset: { line: 0, column: 0 }, map: { ...JSON.parse(map), ignoreList: [0] } }] };
    return [JSON.parse(map), sections].map((it) => `${JSON.stringify(it)}\n${code}`);
  });
}

/** A trace's profile comes in pieces. */
function traceProfile() {
  const { nodes, samples, timeDeltas, startTime } = JSON.parse(cpuProfile());
  const parentOf = (/** @type {number} */ id) => nodes.find((/** @type {any} */ it) => it.children?.includes(id))?.id;
  const cpuProfileData = { nodes: nodes.map((/** @type {any} */ { id, callFrame }) => ({ id, callFrame, parent: parentOf(id) })), samples };
  const event = { ph: 'P', pid: 1, tid: 1, ts: startTime, id: '0x1', cat: 'disabled-by-default-v8.cpu_profiler' };
  return JSON.stringify([
    { ...event, name: 'Profile', args: { data: { startTime } } },
    { ...event, name: 'ProfileChunk', args: { data: { cpuProfile: cpuProfileData, timeDeltas } } },
  ]);
}

const recordings = `${TESTS}/fixtures/recordings-1`;
/** @type {Record<string, () => (string | Buffer)[]>} */
const seeds = {
  log: () =>
    readAll(`${recordings}/*/*.log.zst`).flatMap((log) => [story(log), thin(log, 1), thin(log, 2, 1)]),
  trace: () => [...readAll(`${recordings}/*/trace-*.json`), icStatistics(), cpuProfile(), traceProfile()],
  recording: () => [
    ...fs.globSync(`${recordings}/*`).map(asOneCase),
    read(`${TESTS}/fixtures/baseline-1.json`),
  ],
  perf: perfFolder,
  source_map: sourceMaps,
  script: () => readAll('crates/jitscope-v8/pairs/*.js'),
  protocol: () => [conversation()],
  instrument: () => readAll(`${TESTS}/programs/**/*.{js,mjs,cjs,ts}`),
};

fs.mkdirSync(corpus, { recursive: true });
// A case's length chooses the command that reads it.
const paddings = parser === 'trace' || parser === 'recording' ? 30 : 1;
for (const [index, seed] of seeds[parser]().entries()) {
  for (let padding = 0; padding < paddings; padding++) {
    const text = Buffer.concat([Buffer.from(seed).subarray(0, MAX_BYTES), Buffer.alloc(padding, '\n')]);
    fs.writeFileSync(path.join(corpus, `seed-${index}-${padding}`), text);
  }
}
