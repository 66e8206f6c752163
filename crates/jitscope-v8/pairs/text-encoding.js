const words = Array.from({ length: 1000 }, (_, n) => `wörd${n} `);
exports.slow = () => words.reduce((length, word) => length + Buffer.from(word).length, 0); // culprit
exports.fixed = () => Buffer.from(words.join('')).length;
