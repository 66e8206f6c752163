// Writes records as YAML and reads them back.
const yaml = require('yaml');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(200);

run(10, () => {
  const text = yaml.stringify(records);
  return [text, yaml.parse(text)];
});
