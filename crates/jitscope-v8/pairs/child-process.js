const { execSync } = require('node:child_process');

let version;
exports.slow = () => `${execSync('sleep 0.02; echo 1.2.3')}`; // culprit
exports.fixed = () => (version ??= `${execSync('echo 1.2.3')}`);
exports.patience = 6;
