// Compiles modern classes for old browsers.
const babel = require('@babel/core');
const { installedText } = require('../inputs.js');
const { run } = require('../run.js');

const files = ['range', 'semver', 'comparator'].map((name) => installedText(`semver/classes/${name}.js`));
const options = { presets: [[require.resolve('@babel/preset-env'), { targets: 'ie 11' }]], babelrc: false, configFile: false };

run(4, () => files.map((text) => babel.transformSync(text, options).code));
