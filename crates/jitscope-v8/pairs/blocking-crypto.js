const { pbkdf2Sync } = require('node:crypto');

let key;
exports.slow = () => pbkdf2Sync('secret', 'salt', 2000, 32, 'sha256'); // culprit
exports.fixed = () => (key ??= pbkdf2Sync('secret', 'salt', 2000, 32, 'sha256'));
