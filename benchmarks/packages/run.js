// Runs a workload and prints the SHA-256 of its output, so that an edit to a package can be shown to change nothing.
const { createHash } = require('node:crypto');

// A package's dates must not depend on the machine.
process.env.TZ = 'UTC';

/**
 * Every round does the same work. Only the last one's output is hashed, because serialising
 * a parser's tree costs about as much as building it.
 * @param {number} rounds
 * @param {() => unknown} round Returns, or resolves to, all that the package produced.
 */
exports.run = async (rounds, round) => {
  let output;
  for (let i = 0; i < rounds; i++) output = await round();
  console.log(createHash('sha256').update(JSON.stringify(output)).digest('hex'));
};
