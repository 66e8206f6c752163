const words = Array.from({ length: 4000 }, (_, n) => (n % 9 ? 'word' : 'end\n'));
exports.slow = () => {
  let text = '';
  for (const word of words) text += text.endsWith('\n') ? word : ` ${word}`; // culprit
  return text;
};
exports.fixed = () => {
  let [text, last] = ['', ''];
  for (const word of words) text += last.endsWith('\n') ? (last = word) : ` ${(last = word)}`;
  return text;
};
