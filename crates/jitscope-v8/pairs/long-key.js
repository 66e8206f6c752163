const pages = Array.from({ length: 100 }, (_, n) => ({ id: n, text: Buffer.from(`${'x'.repeat(17_000)}${100 + n}`).toString() }));
exports.slow = () => {
  const seen = new Set();
  for (const page of pages) seen.add(page.text); // culprit
  return seen.size;
};
exports.fixed = () => {
  const seen = new Set();
  for (const page of pages) seen.add(page.id);
  return seen.size;
};
// The cause needs one sample in the Set's own code, and on Node 18 those are rare.
exports.patience = 5;
