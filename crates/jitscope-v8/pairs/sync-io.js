const { readFileSync } = require('node:fs');

let template;
exports.slow = () => { let length = 0; for (let n = 0; n < 100; n++) length += readFileSync(__filename, 'utf8').length; return length; }; // culprit
exports.fixed = () => { let length = 0; for (let n = 0; n < 100; n++) length += (template ??= readFileSync(__filename, 'utf8')).length; return length; };
