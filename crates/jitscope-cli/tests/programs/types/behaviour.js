/* eslint-disable */
// Prints what a program could notice of probes. It must print the same with and without them.
const vm = require('node:vm');
const { Worker } = require('node:worker_threads');

const order = [];
const step = (name, value) => (order.push(name), value);
function show(topic, action) {
  let result;
  try { result = action(); } catch (error) { result = `${error.name}: ${error.message}`; }
  console.log(topic, result, order.splice(0).join());
}

show('strict mode', () => [
  (function (a) { 'use strict'; return this; })(),
  (function (a) { 'other'
    "use strict"
    return this })(),
  (function* (a) { 'use strict'; yield this; })().next().value,
  (function (a) { return this === globalThis; })(),
]);
show('this and new.target', () => {
  function F(a) { this.got = ((b = this, c = new.target) => [b === this, c === F])(); }
  return new F().got;
});
show('arguments', () => [
  (function (a) { a = 2; return arguments[0]; })(1),
  (function (a) { arguments[0] = 2; return a; })(1),
  (function (a = 0) { a = 2; return [arguments[0], arguments.length]; })(1),
  (function* (a) { a = 2; yield arguments[0]; })(1).next().value,
  (function* (a) { a = 2; yield eval('argu' + 'ments[0]'); })(1).next().value,
  (function (a) { function a() {} return typeof arguments[0]; })(1),
  (function (arguments, b = 1) { return arguments; })(1),
  (function (a = 1) { let arguments = 2; return arguments; })(),
  (function () { return ((a = arguments[0]) => a)(); })(7),
]);
show('name and length', () => {
  const arrow = (a, { b }, c = 1, d) => 0, rest = (a, [b], ...c) => 0;
  function* generator(a, b, ...c) {}
  function* trailing(a, b /* , */,) {}
  class Implicit {}
  class Derived extends Implicit {}
  const inner = ((f = () => {}, { g = function () {} } = {}, C = class {}) => [f, g, C])();
  const returned = (() => function () {})();
  return [arrow, rest, generator, trailing, Implicit, Derived, returned, ...inner].map((f) => `${f.name}/${f.length}`).join();
});
show('names in stack traces', () => {
  const either = (given) => given || function () { return new Error().stack.split('\n')[1].replace(/:\d+\)?$/, ''); };
  return either()();
});
show('rest parameters', () => [
  ((a = 1, ...rest) => [Array.isArray(rest), rest])(1, 2, undefined, 4),
  (function* (a, ...rest) { yield rest; })(1, 2, 3).next().value,
  (({ a }, ...[b, c]) => [a, b, c])({ a: 1 }, 2, 3),
  (({ a }, ...rest) => { var rest; return rest; })({}, 2),
]);
show('evaluation order', () => {
  const source = { get x() { return step('x'); }, get y() { return step('y', 1); } };
  (({ x = step('default x') }, b = step('b'), { y } = step('c', source)) => step('body'))(step('argument', source));
  (function* ({ x }, b = step('generator b')) { step('never'); })(source);
  (function () { try { return step('return'); } finally { step('finally'); } })();
});
show('a default that reads a later parameter', () => ((a = b, b) => a)());
show('scopes of parameters', () => ((a = 1, get = () => a) => { var a = 2; return [a, get()]; })());
show('errors in patterns', () => (function ({ a }) {})());
show('errors in calls', () => ((o) => o.missing())({}));
show('finally', () => [
  (function () { try { return 1; } finally { return 2; } })(),
  (function () { for (const i of [1, 2]) { try { return i; } finally { if (i === 1) continue; } } })(),
  (function () { try { try { return 1; } finally { throw 2; } } catch (error) { return error; } finally {} })(),
]);
show('semicolons and commas', () => {
  function bare() { return
    1 }
  function branch(a) { if (a) return
    else return 1, 2 }
  function tight(a){return-a}
  let count = 0
  const increase = () => count++
  ;[1].forEach(increase)
  function* yields() { const got = yield
    [count] = [got] }
  const it = yields(); it.next(); it.next(9)
  const commented = (a) => // why
    a // so
  return [bare(), branch(0), branch(1), tight(1), count, commented(1)]
});
show('generators', () => {
  function* talk() { try { step(yield 1); yield yield 2; } catch (error) { yield error; } finally { yield 'last'; } }
  const [a, b] = [talk(), talk()];
  return JSON.stringify([a.next(), a.next('sent'), a.return(5), a.next(), b.next(), b.throw('thrown'), b.next(), b.next()]);
});
show('constructors', () => {
  class Base { constructor(...given) { this.given = given; } }
  class Implicit extends Base { field = step('field'); }
  return new Implicit(1, 2).given;
});
show('a constructor that skips super', () => new (class extends Object { constructor() { return; } })());
show('a constructor that returns a number', () => new (class extends Object { constructor() { super(); return 1; } })());
show('getters and traps', () => {
  const traps = new Proxy({}, { get: (_, name) => void step(name) });
  const revoked = Proxy.revocable([], {});
  revoked.revoke();
  const watched = { get a() { step('a'); }, get constructor() { step('constructor'); }, get [Symbol.toStringTag]() { step('tag'); }, get toJSON() { step('toJSON'); } };
  const values = [new Proxy({}, traps), new Proxy([], traps), new Proxy(class {}, traps), revoked.proxy, watched,
    Object.create(watched), Object.create(new Proxy({}, traps)), Object.defineProperty([], 0, { get: () => step('element') }),
    new (class { static get name() { step('name'); } })(), Object.setPrototypeOf([, 1], new Proxy([], traps))];
  const pass = (value) => value;
  for (const value of values) pass(value), pass([value]), pass({ value });
  (function (scope) { with (scope) { return (() => 1)(); } })(new Proxy({}, traps));
});
show('replaced built-ins', () => {
  const victims = [[Array.prototype, 'push'], [Array.prototype, Symbol.iterator], [Object, 'keys'], [JSON, 'stringify'], [Map.prototype, 'get'], [Function.prototype, 'call']];
  const saved = victims.map(([holder, key]) => holder[key]);
  let calls = 0;
  for (let i = 0; i < victims.length; i++) victims[i][0][victims[i][1]] = () => calls++;
  Object.defineProperty(Object.prototype, 'toJSON', { get() { calls++; }, configurable: true });
  ((a, ...rest) => a)({ list: [new Date()] }, 1n);
  for (let i = 0; i < victims.length; i++) victims[i][0][victims[i][1]] = saved[i];
  delete Object.prototype.toJSON;
  return calls;
});
show('line numbers', () => ((a = 1,
  { b } = {}) =>
  new Error().stack.match(/behaviour\.js:(\d+)/)[1])());
show('toString', () => [function* (a, ...b) { yield a; }, (a = 1) => a, (() => a => b => a)(), a => { function a() {} }, class A {}, Function.prototype.toString].join('\n'));
show('a function sent to another realm', () => vm.runInNewContext(`(${(a, b = 2) => a + b})(1)`));
show('globals', () => Object.getOwnPropertyNames(globalThis).filter((name) => name.includes('$')));
show('overflow', () => (function deep(a) { return deep({ a }) + 1; })());

(async () => {
  const ticks = (async () => { for (let i = 0; i < 8; i++) await step(i); })();
  const thenable = { get then() { return step('then', (resolve) => resolve(1)); } };
  const ending = [async () => 1, async () => Promise.resolve(1), async () => thenable, async () => Promise.reject(1),
    () => (async function* () { return; })().next(), () => (async function* () { return 1; })().next(), async ({ a }) => a];
  await Promise.all([ticks, ...ending.map((end, index) => end().then(() => step(`end ${index}`), () => step(`failure ${index}`)))]);
  show('ticks', () => {});
  new Worker(`(${function (a = 'worker') { console.log(a); }})()`, { eval: true });
})();
