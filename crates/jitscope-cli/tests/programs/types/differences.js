/* eslint-disable */
// What docs/types.md lists as different from V8's type profile.
class Fields { field = 1; static shared = 2; } // fields
new Fields();
function inWith(scope) { with (scope) { return (() => 1)(); } } // with
inWith({});
function* delegating() { yield* [1, 2]; } // yield*
{ const it = delegating(); it.next(); it.return(1); }
function* returnedAtOnce() {} // not started
returnedAtOnce().return(1);
function* neverResumed(a) { 'use strict'; } // late
neverResumed(1);
function redeclared(a) { var a = 'text'; } // redeclared
redeclared(1);
