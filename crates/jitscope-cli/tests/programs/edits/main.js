// Two phases with a finding each, in two files of one name, under six spans that overlap.
const work = require('../work.js');
const clone = require('./first/index.js');
const format = require('./second/index.js');

const labels = [0, 1, 2, 3, 4, 5].map((number) => `span ${number}`);
labels.forEach((label) => console.time(label));
work(clone, 300);
labels.slice(0, 5).forEach((label) => console.timeEnd(label));
work(format, 300);
console.timeEnd(labels[5]);
