/* eslint-disable */
// Every construct that V8's type profile had a rule for. Offsets count UTF-16 units: é 😀.
function attempt(action) { try { return action(); } catch { return 'threw'; } }

// Parameters.
function plain(a, b, c) {}
plain(1, 'two'); plain('one', null, 3n); plain(1, Symbol(), true);
function reassigned(a) { a = 'text'; return a; }
reassigned(1);
function defaults(a = 1, b = 'te' + 'xt', c = [1, 2], d = a.length, e = () => 0, f = `t${a}`, g = /x/g, h = -a) {}
defaults(); defaults('a', 2, {}, null, 1, 2, 3, 4);
function patterns({ x, y = 2 }, [first, ...others], { z } = {}) {}
patterns({ x: 1 }, [1, 2]); patterns('text', new Set(), new Map());
function rest(a, ...others) {}
rest(1, 2, 'three');
function shadowed(a) { function a() {} }
shadowed(1);
function strict(a) { 'use strict'; return this; }
strict(1);
function repeated(a, a) {}
repeated(1, 'two');
function neverCalled(a) { return a; }
const arrowDefaults = (a = 1, { b } = {}, [c] = 'c', ...others) => { return b; };
arrowDefaults(); arrowDefaults('a', { b: 1 }, [1], 2);

// Returns.
function several(kind) { if (kind === 0) return 1; if (kind === 1) return 'one'; if (kind === 2) return; }
[0, 1, 2, 3].forEach((kind) => several(kind));
function replaced() { try { return 1; } finally { return 'finally'; } }
replaced();
function kept() { try { return 1; } finally { plain(); } }
kept();
function cancelled() { for (;;) { try { return 1; } finally { break; } } return null; }
cancelled();
function nested() { try { try { return 1; } finally { plain(); } } catch {} finally { plain(); } }
nested();
function throwsLate(a) { try { return 1; } finally { throw 2; } }
attempt(throwsLate);
function throws(a) { throw a; }
attempt(throws);
function comma() { return 1, 'last' }
comma();
const expression = (a) => a + 1, object = () => ({}), curried = x => y => x;
expression(1); expression('1'); object(); curried(1)('two');

// Methods and classes.
const literal = { get value() { return 1; }, set value(given) {}, method(a) { return [a]; }, ['com' + 'puted'](a) {} };
literal.value = literal.value; literal.method(1); literal.computed(null);
class Base { constructor(a) { this.a = a; } static make() { return new this(1); } #own(a) { return a; } call() { return this.#own(1); } }
class Derived extends Base { constructor(a) { super(a); } }
class EarlyExit extends Base { constructor(a) { super(a); if (a) return; return new Map(); } }
class Returning { constructor() { return []; } }
class Implicit {}
class ImplicitDerived extends Base {}
Base.make().call(); new Derived('a'); new EarlyExit(1); new EarlyExit(0); new Returning(); new Implicit(); new ImplicitDerived(null);
function Old(a) { this.a = a; }
new Old(1);

// Generators and async functions.
function* generator(a, b = 1) { const got = yield a; yield* [1]; return 'done'; }
[...generator(1)];
function* neverResumed(a, ...others) { yield a; }
neverResumed('unused');
function* stopped(a) { yield 1; return 1; }
{ const it = stopped(1); it.next(); it.return(null); }
function* stoppedInTry() { try { yield 1; } finally { plain(); } }
{ const it = stoppedInTry(); it.next(); it.return(true); }
function* thrownInto() { yield 1; }
{ const it = thrownInto(); it.next(); attempt(() => it.throw(1)); }
async function resolves(a) { await null; return 1; }
resolves(1);
async function rejects() { throw 1; }
rejects().catch(() => {});
const asyncArrow = async (a) => a;
asyncArrow('a');
async function* asyncGenerator(a) { yield 1; return 2; }
(async () => { for await (const value of asyncGenerator(1)); })();

// Names.
function named(value) {}
var ns = {};
ns.Inner = function () {};
const swapped = new Base();
Object.setPrototypeOf(swapped, Old.prototype);
class Tagged {}
Tagged.prototype[Symbol.toStringTag] = 'Loses';
const revoked = Proxy.revocable({}, {});
revoked.revoke();
const trap = new Proxy({}, { get() { throw new Error('a trap ran'); } });
for (const value of [
  undefined, null, true, 1, 1.5, 1n, 'text', Symbol(), [], {}, plain, Base, resolves, generator, asyncGenerator,
  generator(), (function* () {})(), asyncGenerator(), (function () { return arguments; })(), new ns.Inner(), new Derived(),
  new (class {})(), swapped, { [Symbol.toStringTag]: 'Tag' }, { [Symbol.toStringTag]: 'OtherTag' }, new Tagged(), new Date(), /x/,
  new TypeError(), new Map(), new Set().values(), new Uint8Array(), Promise.resolve(), new Number(1), Math, JSON,
]) named(value);
[
  [Object.create(null), (a) => {}],
  [Object.create(Old.prototype), (a) => {}],
  [swapped, (a) => {}],
  [new Proxy([], trap), (a) => {}],
  [new Proxy(plain, trap), (a) => {}],
  [revoked.proxy, (a) => {}],
  [{ get [Symbol.toStringTag]() { throw new Error('a getter ran'); } }, (a) => {}],
  [{ constructor: Old }, (a) => {}],
].forEach((pair) => pair[1](pair[0]));

// The script's completion value.
new Old();
