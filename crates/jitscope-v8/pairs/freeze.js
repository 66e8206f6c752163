const ids = Array.from({ length: 2000 }, (_, n) => n);
exports.slow = () => ids.map((id) => Object.freeze({ id })); // culprit
exports.fixed = () => ids.map((id) => ({ id }));
