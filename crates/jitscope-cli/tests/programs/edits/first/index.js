const order = { lines: Array.from({ length: 200 }, (_, id) => ({ id, name: `line ${id}` })) };
// The function is far below the top of the file, and its call far to the right.








































module.exports = function clone() {
  const note = 'a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, a long line, '; return structuredClone(order).lines.length + note.length; // culprit
};
