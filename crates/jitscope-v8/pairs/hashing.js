const { createHash } = require('node:crypto');

const page = Buffer.alloc(100_000, 'page');
let tag;
exports.slow = () => createHash('md5').update(page).digest('hex'); // culprit
exports.fixed = () => (tag ??= createHash('md5').update(page).digest('hex'));
