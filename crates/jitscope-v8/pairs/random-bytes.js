const { randomBytes } = require('node:crypto');

exports.slow = () => Array.from({ length: 200 }, () => randomBytes(8)).length; // culprit
exports.fixed = () => {
  const pool = randomBytes(200 * 8);
  return Array.from({ length: 200 }, (_, n) => pool.subarray(n * 8, n * 8 + 8)).length;
};
