const { Console } = require('node:console');
const { openSync, writeSync } = require('node:fs');
const { Writable } = require('node:stream');

const nowhere = openSync('/dev/null', 'w');
const log = new Console(new Writable({ write: (chunk, _, done) => (writeSync(nowhere, chunk), done()) }));
const lines = Array.from({ length: 200 }, (_, n) => `line ${n}`);
exports.slow = () => { for (const line of lines) log.log('%s', line); }; // culprit
exports.fixed = () => log.log(lines.join('\n'));
