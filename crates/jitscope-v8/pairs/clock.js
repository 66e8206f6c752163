const entries = Array.from({ length: 2000 }, (_, n) => ({ expires: n % 2 ? Infinity : 0 }));
exports.slow = () => entries.filter((entry) => entry.expires > Date.now()).length; // culprit
exports.fixed = () => {
  const now = Date.now();
  return entries.filter((entry) => entry.expires > now).length;
};
