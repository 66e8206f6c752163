// Resolves the ranges that real packages ask for against a list of versions, and sorts the list.
const semver = require('semver');
const { installedText } = require('../inputs.js');
const { run } = require('../run.js');

const ranges = ['eslint', 'express', 'jsdom', 'fastify'].flatMap((name) =>
  Object.values(JSON.parse(installedText(`${name}/package.json`)).dependencies),
);
const versions = Array.from({ length: 200 }, (_, i) => `${i % 9}.${(i * 7) % 23}.${i % 5}${i % 11 ? '' : '-beta.1'}`);

run(98, () => [
  ranges.map((range) => semver.maxSatisfying(versions, range)),
  ranges.map((range) => versions.slice(0, 20).filter((version) => semver.satisfies(version, range))),
  semver.rsort([...versions]),
]);
