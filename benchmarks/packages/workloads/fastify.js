// Serves a JSON API over loopback.
const fastify = require('fastify');
const { visitShop } = require('../shop-client.js');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(50);
const app = fastify();
const querystring = { type: 'object', properties: { status: { type: 'string' }, limit: { type: 'integer' } } };
const response = { 201: { type: 'object', properties: { total: { type: 'number' } } } };
app.get('/orders', { schema: { querystring } }, async ({ query }) =>
  records.filter((order) => order.status === query.status).slice(0, query.limit),
);
app.get('/orders/:id', async (request, reply) => records[request.params.id - 1] ?? reply.code(404).send());
app.post('/quotes', { schema: { response } }, async ({ body }, reply) => {
  reply.code(201);
  return { total: body.items.reduce((sum, item) => sum + item.price * item.quantity, 0) };
});

app.listen({ port: 0, host: '127.0.0.1' }).then(async () => {
  await run(150, () => visitShop(app.server.address().port));
  await app.close();
});
