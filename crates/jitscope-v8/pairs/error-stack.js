const slow = (age) => (age < 18 ? new RangeError('too young') : null); // culprit
const fixed = (age) => (age < 18 ? { message: 'too young' } : null);
exports.slow = () => { let count = 0; for (let n = 0; n < 1000; n++) if (slow(n % 40)) count++; return count; };
exports.fixed = () => { let count = 0; for (let n = 0; n < 1000; n++) if (fixed(n % 40)) count++; return count; };
