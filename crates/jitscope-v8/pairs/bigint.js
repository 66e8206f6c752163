exports.slow = () => {
  let hash = 1n;
  for (let n = 0; n < 5000; n++) hash = (hash * 0x1000000000000001fn + BigInt(n)) % 0x100000000n; // culprit
  return Number(hash);
};
exports.fixed = () => {
  let hash = 1;
  for (let n = 0; n < 5000; n++) hash = (Math.imul(hash, 0x1f) + n) >>> 0;
  return hash;
};
