const { makePackage, runAgain } = require('../make-package.js');

if (require.main === module) {
  const library = require(process.argv[2]); // culprit
  console.log(Object.values(library.part0).slice(0, 300).map((f) => f(1)).length);
} else {
  const folder = makePackage(2, 3000);
  exports.slow = () => runAgain(__filename, [folder], {});
  exports.fixed = () => runAgain(__filename, [folder], { NODE_COMPILE_CACHE: `${folder}/cache` });
}
