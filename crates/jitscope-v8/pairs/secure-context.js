const { createSecureContext, rootCertificates } = require('node:tls');

const ca = rootCertificates.slice(0, 20);
const secureContext = createSecureContext({ ca });
exports.slow = () => typeof createSecureContext({ ca }); // culprit
exports.fixed = () => typeof secureContext;
exports.patience = 2;
