// Writes records as YAML and reads them back.
const yaml = require('js-yaml');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(200);

run(130, () => {
  const text = yaml.dump(records);
  return [text, yaml.load(text)];
});
