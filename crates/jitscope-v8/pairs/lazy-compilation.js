const { execFileSync } = require('node:child_process');
const { makePackage } = require('../make-package.js');

if (require.main === module) {
  let sum = 0;
  for (const f of Object.values(require(process.argv[2]).part0)) sum += f(1); // culprit
  console.log(sum);
} else {
  const folder = makePackage(1, 3000);
  const run = (env) => `${execFileSync(process.execPath, [__filename, folder], { env })}`;
  exports.slow = () => run({});
  exports.fixed = () => run({ NODE_COMPILE_CACHE: `${folder}/cache` });
}
