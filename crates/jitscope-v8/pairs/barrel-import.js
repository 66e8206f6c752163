const { makePackage, runAgain } = require('../make-package.js');

if (require.main === module) {
  const [folder, variant] = process.argv.slice(2);
  let part;
  if (variant === 'fixed') part = require(`${folder}/part0.js`);
  else part = require(folder).part0; // culprit
  console.log(part.f0(1));
} else {
  const folder = makePackage(60, 60);
  exports.slow = () => runAgain(__filename, [folder]);
  exports.fixed = () => runAgain(__filename, [folder, 'fixed']);
}
