// Run with --stress-compaction, under which a collection moves code.
const driver = require('./hot.js');
for (let i = 0; i < 12; i++) globalThis.gc();
driver(Number(process.argv[2] ?? 1));
