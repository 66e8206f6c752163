const os = require('node:os');
const settings = require('../../../package.json');
const slow = () => require('../../../package.json').private && require('node:os').EOL; // culprit
const fixed = () => settings.private && os.EOL;
exports.slow = () => { let text; for (let n = 0; n < 2000; n++) text = slow(); return text; };
exports.fixed = () => { let text; for (let n = 0; n < 2000; n++) text = fixed(); return text; };
