// Signs and verifies tokens with a shared secret.
const jwt = require('jsonwebtoken');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const now = 1_700_000_000;
const secret = 'not a secret: this key signs benchmark data';
const claims = orders(200).map(({ id, customer }) => ({ sub: String(id), ...customer, iat: now }));

run(55, () =>
  claims.map((claim) => {
    const token = jwt.sign(claim, secret, { expiresIn: '1h', issuer: 'shop' });
    return [token, jwt.verify(token, secret, { issuer: 'shop', clockTimestamp: now })];
  }),
);
