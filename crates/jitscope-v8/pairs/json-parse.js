const text = JSON.stringify(Array.from({ length: 500 }, (_, id) => ({ id, name: `user ${id}` })));
let parsed;
exports.slow = () => JSON.parse(text)[7].name; // culprit
exports.fixed = () => (parsed ??= JSON.parse(text))[7].name;
