// Renders a page of orders from a compiled template.
const ejs = require('ejs');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const page = { title: 'Orders', orders: orders(200) };
const render = ejs.compile(`<h1><%= title %></h1>
<% for (const order of orders) { %><article class="<%= order.status %>">
  <h2><%= order.customer.name %>, <%= order.customer.city %></h2>
  <ul><% for (const item of order.items) { %><li><%= item.quantity %> x <%= item.title %>: <%= item.price %></li><% } %></ul>
  <% if (order.note) { %><p><%= order.note %></p><% } %>
</article><% } %>`);

run(1100, () => render(page));
