// Run with --compact-on-every-full-gc, under which a collection moves code.
const driver = require('./hot.js');

// V8 does not move a page that a word on the stack points into.
async function main() {
  for (let i = 0; i < 3; i++) {
    await globalThis.gc({ type: 'major', execution: 'async' });
  }
  driver(Number(process.argv[2] ?? 1));
}
main();
