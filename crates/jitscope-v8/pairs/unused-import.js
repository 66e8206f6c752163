const { makePackage, runAgain } = require('../make-package.js');

if (require.main === module) {
  const [folder, variant, isAskedFor] = process.argv.slice(2);
  const early = variant === 'fixed' ? undefined : require(folder); // culprit
  console.log(isAskedFor ? (early ?? require(folder)).part0.f0(1) : 'nothing to do');
} else {
  const folder = makePackage(4, 1000);
  exports.slow = () => runAgain(__filename, [folder]);
  exports.fixed = () => runAgain(__filename, [folder, 'fixed']);
}
