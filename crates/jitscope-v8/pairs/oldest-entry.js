const full = () => new Map(Array.from({ length: 8000 }, (_, key) => [key, key]));
exports.slow = () => {
  const cache = full();
  while (cache.size > 1) {
    cache.delete(cache.keys().next().value); // culprit
  }
  return [...cache];
};
exports.fixed = () => {
  const cache = full();
  const keys = cache.keys();
  while (cache.size > 1) cache.delete(keys.next().value);
  return [...cache];
};
