// Both functions are inlined into `hot`. This comment places them at offsets where that has only
// comments, so that a position that is looked up in the wrong file gives a line with no code.
function scramble(value) {
  return Math.imul(value, 31) % 1000003;
}
exports.mix = (sum, i) => (scramble(sum + i) + 7) | 0;
