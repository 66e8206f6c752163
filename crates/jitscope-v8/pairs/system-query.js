const os = require('node:os');

const cores = os.cpus().length;
exports.slow = () => os.cpus().length; // culprit
exports.fixed = () => cores;
