const body = (n) => `return ${Array.from({ length: 200 }, (_, term) => `x * ${term}`).join(' + ')} + y; // ${n}`;
const compiled = new Function('x', 'y', body(0));
let calls = 0;
exports.slow = () => new Function('x', 'y', body(calls++))(2, 3); // culprit
exports.fixed = () => compiled(2, 3);
exports.patience = 2;
