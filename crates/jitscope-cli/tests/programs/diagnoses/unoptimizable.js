const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

// The mid tier takes bigger functions.
if (parseInt(process.versions.node) >= 20) require('node:v8').setFlagsFromString('--no-maglev');

const hot = 'for (let i = 0; i < n; i++) sum = (sum + i * i) | 0;';
const cold = `if (n < 0) { ${'sum = sum * 3 + n;'.repeat(8000)} }`;
const total = new Function('n', `let sum = 0; ${fixed ? '' : cold} ${hot} return sum;`);
work(() => total(500));
