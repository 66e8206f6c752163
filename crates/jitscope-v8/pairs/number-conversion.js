const prices = Array.from({ length: 1000 }, (_, n) => n * 1.37);
exports.slow = () => prices.map((price) => Number(price.toFixed(2))); // culprit
exports.fixed = () => prices.map((price) => Math.round(price * 100) / 100);
