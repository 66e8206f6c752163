// Puts a real npm package to work, and prints a digest of all its results: `node packages.js NAME FOLDER`.
'use strict';
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { createRequire } = require('node:module');

const [name, modules] = process.argv.slice(2);
const load = createRequire(`${modules}/`);
const read = (file) => fs.readFileSync(`${modules}/${file}`, 'utf8');
const sourcesIn = (folder) => fs.readdirSync(`${modules}/${folder}`).sort().map((file) => read(`${folder}/${file}`));

const workloads = {
  // One ES module, written with prototypes.
  async acorn() {
    const { parse } = await import(`${modules}/acorn/dist/acorn.mjs`);
    return sourcesIn('eslint/lib/linter/code-path-analysis').map((source) => parse(source, { ecmaVersion: 'latest', locations: true }));
  },

  // Hundreds of CommonJS files, with classes, generators, patterns and private fields.
  eslint() {
    const linter = new (load('eslint').Linter)();
    const config = [load('@eslint/js').configs.all, { languageOptions: { sourceType: 'commonjs' } }];
    return ['levn/lib/cast.js', 'ms/index.js'].map((file) => linter.verifyAndFix(read(file), config));
  },

  // Compiled TypeScript: closures, schedulers and promises.
  async rxjs() {
    const rx = load('rxjs');
    const failing = (n) => (n % 7 ? rx.of(n) : rx.throwError(() => new RangeError(n)));
    const streams = [
      rx.range(0, 5000).pipe(rx.groupBy((n) => n % 13), rx.mergeMap((group) => group.pipe(rx.reduce((a, b) => a + b)))),
      rx.range(0, 500).pipe(rx.concatMap((n) => failing(n).pipe(rx.retry(2), rx.catchError((error) => rx.of(error.message))))),
      rx.zip(rx.range(0, 300, rx.asapScheduler), rx.from(new Set(read('rxjs/README.md').split(' ')))).pipe(rx.bufferCount(7, 3)),
      rx.range(0, 300).pipe(rx.mergeMap(async (n) => n * n, 4), rx.pairwise(), rx.distinct(([a]) => a % 101), rx.shareReplay(5)),
    ];
    return Promise.all(streams.map((stream) => rx.lastValueFrom(stream.pipe(rx.toArray()))));
  },

  // One bundle of nine megabytes.
  typescript() {
    const ts = load('typescript');
    const compilerOptions = { target: 'es5', module: 'commonjs', sourceMap: true };
    return sourcesIn('rxjs/src/internal/scheduler').map((source) => ts.transpileModule(source, { compilerOptions }));
  },
};

Promise.resolve(workloads[name]()).then((results) => {
  const text = JSON.stringify(results);
  console.log(text.length, createHash('sha256').update(text).digest('hex'));
});
