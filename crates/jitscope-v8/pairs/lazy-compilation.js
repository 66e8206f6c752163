const { makePackage, runAgain } = require('../make-package.js');

if (require.main === module) {
  let sum = 0;
  for (const f of Object.values(require(process.argv[2]).part0)) sum += f(1); // culprit
  console.log(sum);
} else {
  const folder = makePackage(1, 3000);
  exports.slow = () => runAgain(__filename, [folder], {});
  exports.fixed = () => runAgain(__filename, [folder], { NODE_COMPILE_CACHE: `${folder}/cache` });
}
