// Fills a fuzzer's corpus with small pieces of real input.
//
//   node fuzz/seed.mjs PARSER CORPUS
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { zstdDecompressSync } from 'node:zlib';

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

const recordings = `${TESTS}/fixtures/recordings-1`;
/** @type {Record<string, () => string[]>} */
const seeds = {
  log: () =>
    readAll(`${recordings}/*/*.log.zst`).flatMap((log) => [story(log), thin(log, 3), thin(log, 8, 1)]),
  trace: () => [...readAll(`${recordings}/*/trace-*.json`), icStatistics(), cpuProfile()],
  recording: () => [
    ...fs.globSync(`${recordings}/*`).map(asOneCase),
    read(`${TESTS}/fixtures/baseline-1.json`),
  ],
  protocol: () => [conversation()],
  instrument: () => readAll(`${TESTS}/programs/**/*.{js,mjs,cjs,ts}`),
};

fs.mkdirSync(corpus, { recursive: true });
// A case's length chooses the command that reads it.
const paddings = parser === 'protocol' || parser === 'instrument' ? 1 : 20;
for (const [index, seed] of seeds[parser]().entries()) {
  for (let padding = 0; padding < paddings; padding++) {
    const text = seed.slice(0, MAX_BYTES) + '\n'.repeat(padding);
    fs.writeFileSync(path.join(corpus, `seed-${index}-${padding}`), text);
  }
}
