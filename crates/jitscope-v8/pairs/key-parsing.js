const { createPublicKey, generateKeyPairSync } = require('node:crypto');

const text = generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' });
const key = createPublicKey(text);
exports.slow = () => createPublicKey(text).asymmetricKeyType; // culprit
exports.fixed = () => key.asymmetricKeyType;
