const { makePackage } = require('../make-package.js');

const folder = makePackage(40, 100);
function forget() {
  for (const file of Object.keys(require.cache)) if (file.startsWith(folder)) delete require.cache[file];
}
exports.slow = () => (forget(), require(`${folder}/index.js`).part0.f0(1)); // culprit
exports.fixed = () => (forget(), require(`${folder}/part0.js`).f0(1));
exports.patience = 3;
