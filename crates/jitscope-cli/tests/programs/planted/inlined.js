exports.sizeOf = function sizeOf(thing) {
  return thing.size; // site
};

exports.twice = function twice(n) {
  return n * 2; // deopt
};
