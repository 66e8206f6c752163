const path = require('node:path');

const names = Array.from({ length: 300 }, (_, n) => `file${n}.txt`);
exports.slow = () => names.map((name) => path.resolve('/srv/site/build', '../static/assets', name)); // culprit
exports.fixed = () => {
  const folder = path.resolve('/srv/site/build', '../static/assets');
  return names.map((name) => `${folder}/${name}`);
};
