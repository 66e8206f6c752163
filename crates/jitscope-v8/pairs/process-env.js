const isTesting = process.env.SHOP_MODE === 'test';
const slow = (n) => (process.env.SHOP_MODE === 'test' ? 0 : n + 1); // culprit
const fixed = (n) => (isTesting ? 0 : n + 1);
exports.slow = () => { let total = 0; for (let n = 0; n < 5000; n++) total = slow(total); return total; };
exports.fixed = () => { let total = 0; for (let n = 0; n < 5000; n++) total = fixed(total); return total; };
