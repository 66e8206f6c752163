const { gzipSync } = require('node:zlib');

const page = Array.from({ length: 5000 }, (_, n) => `<li>${n * n}</li>`).join('');
let packed;
exports.slow = () => gzipSync(page); // culprit
exports.fixed = () => (packed ??= gzipSync(page));
