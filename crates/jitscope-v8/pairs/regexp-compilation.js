const text = 'a line of text with word7 in it';
let serial = 0;
const slow = (word) => new RegExp(`${word}|[a-f]{9}x${serial++}y`, 'i').test(text); // culprit
const fixed = (word) => text.includes(word);
exports.slow = () => ['word7', 'word8'].map(slow);
exports.fixed = () => ['word7', 'word8'].map(fixed);
