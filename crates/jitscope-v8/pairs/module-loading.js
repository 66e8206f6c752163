const { makePackage, runAgain } = require('../make-package.js');

if (require.main === module) {
  const [folder, variant] = process.argv.slice(2);
  const library = variant === 'fixed' ? { part0: require(`${folder}/part0.js`) } : require(folder); // culprit
  console.log(Array.from({ length: 3e5 }, (_, n) => library.part0.f0(n % 16)).length);
} else {
  const folder = makePackage(400, 1, 1);
  exports.slow = () => runAgain(__filename, [folder]);
  exports.fixed = () => runAgain(__filename, [folder, 'fixed']);
}
