const texts = Array.from({ length: 200 }, (_, n) => (n % 10 ? `word ${n}` : `[${n}]`));
function slow(text) {
  try {
    return JSON.parse(text); // culprit
  } catch {
    return text;
  }
}
const fixed = (text) => (text[0] === '[' ? JSON.parse(text) : text);
exports.slow = () => texts.map(slow);
exports.fixed = () => texts.map(fixed);
