// Compiles a schema and validates orders with it.
const Ajv = require('ajv');
const { STATUSES, submittedOrders } = require('../inputs.js');
const { run } = require('../run.js');

const records = submittedOrders(1000);
const text = { type: 'string', minLength: 1 };
const object = (properties, optional) => ({
  type: 'object',
  properties: { ...properties, ...optional },
  required: Object.keys(properties),
  additionalProperties: false,
});
const item = object({
  sku: { type: 'string', pattern: '^SKU-\\d+$' },
  title: text,
  quantity: { type: 'integer', minimum: 1 },
  price: { type: 'number', exclusiveMinimum: 0 },
});
const schema = object(
  {
    id: { type: 'integer' },
    status: { enum: STATUSES },
    placed: text,
    customer: object({ name: text, email: { type: 'string', pattern: '^[^@]+@[^@]+$' }, city: text }),
    items: { type: 'array', minItems: 1, items: item },
  },
  { note: text },
);

run(110, () => {
  const validate = new Ajv({ allErrors: true }).compile(schema);
  return records.map((record) => validate(record) || validate.errors);
});
