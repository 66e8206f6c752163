const ids = Array.from({ length: 2000 }, (_, n) => n);
exports.slow = () => ids.map((value) => Object.defineProperty({}, 'id', { value, enumerable: true })); // culprit
exports.fixed = () => ids.map((id) => ({ id }));
