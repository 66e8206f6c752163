// Works, says so, and then waits as a server does.
const work = require('./work.js');

function warmUp() {
  let n = 0;
  for (let i = 0; i < 5000; i++) n ^= i * i;
  return n;
}

work(warmUp, 300);
if (process.argv[2] === 'crash') process.abort();
if (process.argv[2] === 'throw') throw new Error('planted');
if (process.argv[2] === 'exit') process.exit(0);
if (process.argv[2] === 'handle') {
  let count = 0;
  process.on('SIGINT', () => {
    count += 1;
    setTimeout(() => process.exit(40 + count), 300);
  });
}
console.log(process.pid);
setInterval(() => {}, 1000);
