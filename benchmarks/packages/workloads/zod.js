// Validates orders.
const { z } = require('zod');
const { STATUSES, submittedOrders } = require('../inputs.js');
const { run } = require('../run.js');

const records = submittedOrders(500);
const item = z.object({
  sku: z.string().regex(/^SKU-\d+$/),
  title: z.string(),
  quantity: z.int().min(1),
  price: z.number().positive(),
});
const schema = z.object({
  id: z.int(),
  status: z.enum(STATUSES),
  placed: z.iso.datetime(),
  customer: z.object({ name: z.string().min(1), email: z.email(), city: z.string() }),
  items: z.array(item).min(1),
  note: z.string().optional(),
});

run(790, () =>
  records.map((record) => {
    const result = schema.safeParse(record);
    return result.success ? result.data : result.error.issues;
  }),
);
