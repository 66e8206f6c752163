#!/usr/bin/env node
const work = require('../work.js');

const name = `${process.argv[2]}Spins`;
const spin = new Function(`return function ${name}() { let n = 0; for (let i = 0; i < 5000; i++) n ^= i * i; return n; }`);
work(spin(), 60);
if (process.connected) process.disconnect();
