// Updates a store, one action at a time.
const { produce } = require('immer');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(200);
const initial = { orders: Object.fromEntries(records.map((order) => [`order-${order.id}`, order])), history: [] };

run(260, () =>
  records.reduce(
    (state, { id }) =>
      produce(state, (draft) => {
        const order = draft.orders[`order-${id}`];
        order.status = 'paid';
        order.items[0].quantity++;
        draft.history.push({ id, action: 'pay' });
      }),
    initial,
  ),
);
