// Prints the collector's milliseconds for a million small objects: when they die young, and when they live on.
const { GCProfiler } = require('node:v8');

const COUNT = 20_000_000;

/** @param {number} kept How many of the latest objects stay alive. */
function collectorTime(kept) {
  const ring = new Array(kept).fill(null);
  const profiler = new GCProfiler();
  profiler.start();
  for (let index = 0; index < COUNT; index++) ring[index % kept] = { index, next: null };
  return profiler.stop().statistics.reduce((micros, { cost }) => micros + cost, 0) / 1000 / (COUNT / 1e6);
}

// V8 makes objects in the old generation once it has seen most of them survive, so these come second.
console.log(collectorTime(16), collectorTime(2_000_000));
