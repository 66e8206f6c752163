exports.slow = () => {
  const squares = [];
  for (let n = 0; n < 30_000; n++) squares.push(n * n); // culprit
  return squares.length;
};
exports.fixed = () => {
  const squares = new Array(30_000);
  for (let n = 0; n < 30_000; n++) squares[n] = n * n;
  return squares.length;
};
