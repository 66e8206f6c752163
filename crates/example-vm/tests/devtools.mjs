// Starts the VM that its arguments name, and is a DevTools client to it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import connect from 'chrome-remote-interface';

const vm = spawn(process.argv[2], process.argv.slice(3), { stdio: ['ignore', 'ignore', 'pipe'] });
process.on('exit', () => vm.kill());
const messages = createInterface(vm.stderr)[Symbol.asyncIterator]();
const { hostname, port } = new URL((await messages.next()).value.split(' ').at(-1));

// Given only a port, it finds the target and the protocol through /json.
const client = await connect({ host: hostname, port });
const { Debugger, Profiler, Runtime, Tracing } = client;
const [scripts, events] = [[], []];
Debugger.scriptParsed((script) => scripts.push(script));
Tracing.dataCollected(({ value }) => events.push(...value));

await assert.rejects(Profiler.start(), /not enabled/);
await assert.rejects(client.send('Debugger.pause'), /wasn't found/);
await Promise.all([Runtime.enable(), Debugger.enable(), Profiler.enable()]);
await Profiler.setSamplingInterval({ interval: 500 });
await Profiler.start();
await Profiler.startTypeProfile();
await Tracing.start({ traceConfig: { includedCategories: ['vm.*', 'disabled-by-default-v8.cpu_profiler'] } });
await Runtime.runIfWaitingForDebugger();
assert.match((await messages.next()).value, /disconnect/);

const { profile } = await Profiler.stop();
const [{ scriptId, url }] = scripts;
const { scriptSource } = await Debugger.getScriptSource({ scriptId });
assert.equal(scriptSource, readFileSync('main.toy', 'utf8'));

const revenue = profile.nodes.find((node) => node.callFrame.functionName === 'revenue');
assert.deepEqual(revenue.callFrame, { functionName: 'revenue', scriptId, url, lineNumber: 16, columnNumber: 3 });
assert.equal(profile.nodes.find((node) => node.children?.includes(revenue.id)).callFrame.functionName, 'day');
assert.equal(profile.samples.length, profile.timeDeltas.length);
assert(profile.samples.filter((id) => id === revenue.id).length > profile.samples.length / 10);

const { result } = await Profiler.takeTypeProfile();
const entry = result[0].entries.find(({ offset }) => scriptSource.startsWith('value) {', offset));
assert.deepEqual(entry.types, [{ name: 'int' }, { name: 'text' }, { name: 'nil' }]);
await Profiler.stopTypeProfile();
await assert.rejects(Profiler.takeTypeProfile(), /not been started/);

assert((await Tracing.getCategories()).categories.includes('vm.gc'));
const [complete] = await Promise.all([Tracing.tracingComplete(), Tracing.end()]);
assert.equal(complete.dataLossOccurred, false);
assert(events.some((event) => event.name === 'optimize' && event.args.function === 'revenue'));
writeFileSync('devtools-trace.json', JSON.stringify({ traceEvents: events }));

await Profiler.disable();
const [[status]] = await Promise.all([once(vm, 'exit'), client.close()]);
assert.equal(status, 0);
