// Renders a page of orders on the server, with the production build.
process.env.NODE_ENV = 'production';
const { createElement: h } = require('react');
const { renderToString } = require('react-dom/server');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(200);
const Item = ({ item }) => h('li', { title: item.sku }, item.quantity, ' x ', item.title);
const Order = ({ order }) =>
  h(
    'article',
    { className: order.status, style: { marginTop: 8 } },
    h('h2', null, h('a', { href: `/orders/${order.id}` }, order.customer.name)),
    h('ul', null, order.items.map((item, key) => h(Item, { key, item }))),
    order.note && h('p', null, order.note),
  );

run(1200, () => renderToString(h('main', null, records.map((order) => h(Order, { key: order.id, order })))));
