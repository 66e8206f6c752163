const lines = Array.from({ length: 1000 }, (_, n) => (n % 100 ? `a plain line of text, number ${n}` : `see <b>${n}</b>`));
const slow = (line) => line.replace(/<(\w+)>|&\w+;/g, ''); // culprit
const fixed = (line) => (line.includes('<') || line.includes('&') ? line.replace(/<(\w+)>|&\w+;/g, '') : line);
exports.slow = () => lines.map(slow);
exports.fixed = () => lines.map(fixed);
