const { setTimeout } = require('node:timers/promises');

const cell = new Int32Array(new SharedArrayBuffer(4));
const slow = async () => void Atomics.wait(cell, 0, 0, 10); // culprit
const fixed = () => setTimeout(10);
exports.slow = () => Promise.all([slow(), slow(), slow(), slow()]);
exports.fixed = () => Promise.all([fixed(), fixed(), fixed(), fixed()]);
exports.patience = 6;
