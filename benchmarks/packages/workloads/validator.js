// Checks and cleans the fields of a form.
const validator = require('validator');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const forms = orders(500).map(({ id, placed, customer, items }) => ({
  ...customer,
  placed,
  site: `https://shop.example.com/orders/${id}?ref=mail`,
  price: String(items[0].price),
}));

run(270, () =>
  forms.map((form) => [
    validator.isEmail(form.email) && validator.normalizeEmail(form.email),
    validator.isURL(form.site),
    validator.isISO8601(form.placed),
    validator.isFloat(form.price, { min: 5 }),
    validator.isLength(form.name, { min: 2, max: 10 }),
    validator.escape(validator.trim(form.name)),
  ]),
);
