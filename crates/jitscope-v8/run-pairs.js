// Runs the pairs of programs in pairs/. Each exports `slow` and `fixed`, which do one round of the
// same work and return the same value. The line that ends in `// culprit` is the one to blame.
//
//   node run-pairs.js slow MS [NAME...]   runs each slow one for that long, and prints its rounds
//   node run-pairs.js fixed ROUNDS        runs each mended one for the rounds that were printed
//   node run-pairs.js time MS NAME        prints the least time of a round of each, in turns
'use strict';

const { deepStrictEqual } = require('node:assert');
const { readdirSync, writeSync } = require('node:fs');

const TURNS = 5;

/** @typedef {() => unknown} Round */
/** @type {(name: string) => {slow: Round, fixed: Round, patience?: number}} */
const load = (name) => require(`./pairs/${name}.js`);

/** @type {(round: Round, millis: number) => Promise<number>} How many rounds it took. */
async function repeat(round, millis) {
  const end = performance.now() + millis;
  let rounds = 0;
  do await round();
  while (++rounds && performance.now() < end);
  return rounds;
}

/** @type {Record<string, (argument: string, ...names: string[]) => Promise<unknown>>} */
const commands = {
  async slow(millis, ...names) {
    const all = readdirSync(`${__dirname}/pairs`).map((file) => file.replace('.js', ''));
    /** @type {Record<string, number>} */
    const rounds = {};
    for (const name of names.length > 0 ? names : all) {
      const { slow, patience = 1 } = load(name);
      rounds[name] = await repeat(slow, Number(millis) * patience);
    }
    return rounds;
  },

  async fixed(json) {
    for (const [name, rounds] of Object.entries(JSON.parse(json))) {
      for (let round = 0; round < rounds; round++) await load(name).fixed();
    }
    return null;
  },

  async time(millis, name) {
    const pair = load(name);
    deepStrictEqual(await pair.fixed(), await pair.slow());
    const least = { slow: Infinity, fixed: Infinity };
    for (let turn = 0; turn < TURNS; turn++) {
      for (const variant of /** @type {const} */ (['slow', 'fixed'])) {
        const start = performance.now();
        const rounds = await repeat(pair[variant], Number(millis) / TURNS);
        least[variant] = Math.min(least[variant], (performance.now() - start) / rounds);
      }
    }
    return least;
  },
};

const [command, argument, ...names] = process.argv.slice(2);
commands[command](argument, ...names).then((result) => writeSync(1, `${JSON.stringify(result)}\n`));
