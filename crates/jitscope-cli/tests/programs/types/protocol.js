// Uses the three methods as V8's documentation and tests did, and prints each answer.
'use strict';
const { Session } = require('node:inspector');
const { promisify } = require('node:util');

const session = new Session();
session.connect();
const post = promisify(session.post).bind(session);
const expression = 'function f(a, b) { return a; }\nf(1, {}); f("one", []); null';

async function take() {
  try {
    const { result } = await post('Profiler.takeTypeProfile');
    return result.filter(({ url }) => /(compiled|shop\.js)$/.test(url));
  } catch (error) {
    return [error.code, error.message];
  }
}

async function main() {
  const show = (answer) => console.log(JSON.stringify(answer, (key, value) => (key === 'scriptId' ? typeof value : value)));
  await post('Runtime.enable');
  await post('Profiler.enable');
  show(await take());
  show(await post('Profiler.startTypeProfile'));
  const { scriptId } = await post('Runtime.compileScript', { expression, sourceURL: 'compiled', persistScript: true });
  await post('Runtime.runScript', { scriptId });
  const [script] = await take();
  script.entries.sort((a, b) => a.offset - b.offset);
  show([script, script.scriptId === scriptId]);
  show(await take());

  const { label } = require('./shop.js');
  await take();
  for (const id of [1, 'one', 1, new Map()]) label(id);
  const [shop] = await take();
  show([shop.url, shop.entries.sort((a, b) => a.offset - b.offset)]);
  await post('Debugger.enable');
  show(await post('Debugger.getScriptSource', { scriptId: shop.scriptId }));

  label(1);
  show(await post('Profiler.stopTypeProfile'));
  show(await take());
  await post('Profiler.startTypeProfile');
  show(await take());
}
main();
