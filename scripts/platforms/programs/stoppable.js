// Works until Ctrl-C. With an argument, it handles that and exits with a status of its own.
const { writeFileSync } = require('node:fs');
const work = require('./work.js');

function busy(n) {
  for (let i = 0; i < 30000; i++) n = Math.imul(n, 31) + i;
  return n;
}

let interrupts = 0;
if (process.argv[2]) {
  process.on('SIGINT', () => {
    interrupts++;
    setTimeout(() => process.exit(40 + interrupts), 300);
  });
}
work(busy, 200);
writeFileSync('ready', `${process.pid}`);
setInterval(() => work(busy, 5), 5);
setTimeout(() => process.exit(99), 120_000);
