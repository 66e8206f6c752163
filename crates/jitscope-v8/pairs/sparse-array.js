exports.slow = () => {
  const byId = [];
  for (let n = 1; n < 2000; n++) byId[n * 100_003] = n; // culprit
  return byId[700_021];
};
exports.fixed = () => {
  const byId = new Map();
  for (let n = 1; n < 2000; n++) byId.set(n * 100_003, n);
  return byId.get(700_021);
};
