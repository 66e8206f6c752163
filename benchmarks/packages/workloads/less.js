// Compiles Bootstrap.
const less = require('less');
const { installedPath, installedText } = require('../inputs.js');
const { run } = require('../run.js');

const entry = 'bootstrap/less/bootstrap.less';
const text = installedText(entry);

run(3, async () => (await less.render(text, { filename: installedPath(entry), math: 'always' })).css);
