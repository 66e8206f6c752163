const line = `a${' '.repeat(1500)}b `;
exports.slow = () => line.replace(/\s+$/, ''); // culprit
exports.fixed = () => line.trimEnd();
