/* eslint-disable */
// What docs/types.md lists as different from V8's type profile.
class Fields { field = 1; static shared = 2; }
new Fields();
function inWith(scope) { with (scope) { return (() => 1)(); } }
inWith({});
function* delegating() { yield* [1, 2]; }
{ const it = delegating(); it.next(); it.return(1); }
function* unstarted(a) { 'use strict'; }
unstarted(1);
function redeclared(a) { var a = 'text'; }
redeclared(1);
function* returnedAtOnce() {}
returnedAtOnce().return(1);
