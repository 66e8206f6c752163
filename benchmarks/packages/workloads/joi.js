// Validates orders.
const Joi = require('joi');
const { STATUSES, submittedOrders } = require('../inputs.js');
const { run } = require('../run.js');

const records = submittedOrders(500);
const item = Joi.object({
  sku: Joi.string().pattern(/^SKU-\d+$/),
  title: Joi.string(),
  quantity: Joi.number().integer().min(1),
  price: Joi.number().positive(),
});
const schema = Joi.object({
  id: Joi.number().integer().required(),
  status: Joi.string().valid(...STATUSES),
  placed: Joi.date().iso(),
  customer: Joi.object({ name: Joi.string().required(), email: Joi.string().email(), city: Joi.string() }),
  items: Joi.array().items(item).min(1),
  note: Joi.string(),
});

run(110, () =>
  records.map((record) => {
    const { value, error } = schema.validate(record, { abortEarly: false });
    return error ? error.details : value;
  }),
);
