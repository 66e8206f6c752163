const values = Array.from({ length: 5000 }, (_, n) => [[n], { n }, `${n}`][n % 3]);
exports.slow = () => values.filter((value) => Object.prototype.toString.call(value) === '[object Array]').length; // culprit
exports.fixed = () => values.filter((value) => Array.isArray(value)).length;
