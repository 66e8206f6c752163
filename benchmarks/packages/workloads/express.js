// Serves a JSON API over loopback.
const express = require('express');
const { visitShop } = require('../shop-client.js');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(50);
const app = express();
app.use(express.json());
app.get('/orders', ({ query }, response) => {
  response.json(records.filter((order) => order.status === query.status).slice(0, Number(query.limit)));
});
app.get('/orders/:id', (request, response) => {
  const order = records[request.params.id - 1];
  if (order) response.json(order);
  else response.sendStatus(404);
});
app.post('/quotes', ({ body }, response) => {
  response.status(201).json({ total: body.items.reduce((sum, item) => sum + item.price * item.quantity, 0) });
});

const server = app.listen(0, '127.0.0.1', async () => {
  await run(73, () => visitShop(server.address().port));
  server.close();
});
