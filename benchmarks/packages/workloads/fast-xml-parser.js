// Writes records as XML and reads them back.
const { XMLBuilder, XMLParser } = require('fast-xml-parser');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const document = { orders: { order: orders(200).map(({ id, ...order }) => ({ '@_id': id, ...order })) } };
const options = { ignoreAttributes: false, format: true };

run(57, () => {
  const text = new XMLBuilder(options).build(document);
  return [text, new XMLParser(options).parse(text)];
});
