// A tool written for V8's own type profile: `node profile.js FILE...` runs the files as classic
// scripts, and prints each one's entries as "offset: type type".
'use strict';
const { readFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { pathToFileURL } = require('node:url');
const vm = require('node:vm');

const session = new Session();
session.connect();

function call(method) {
  let answer;
  session.post(method, (error, result) => (answer = { error, result }));
  if (answer.error) throw answer.error;
  return answer.result;
}

const files = process.argv.slice(2).map((file) => ({ url: pathToFileURL(file).href, source: readFileSync(file, 'utf8') }));
call('Profiler.enable');
call('Profiler.startTypeProfile');
process.on('exit', () => {
  const { result } = call('Profiler.takeTypeProfile');
  const line = ({ offset, types }) => `${offset}: ${types.map(({ name }) => name).join(' ')}`;
  console.log(JSON.stringify(files.map(({ url }) => result.find((script) => script.url === url).entries.map(line))));
});
globalThis.require = require;
for (const { url, source } of files) vm.runInThisContext(source, { filename: url });
