const { isDeepStrictEqual } = require('node:util');

const points = Array.from({ length: 500 }, (_, x) => ({ x, y: 1 }));
const origin = { x: 7, y: 1 };
exports.slow = () => points.filter((point) => isDeepStrictEqual(point, origin)).length; // culprit
exports.fixed = () => points.filter((point) => point.x === origin.x && point.y === origin.y).length;
