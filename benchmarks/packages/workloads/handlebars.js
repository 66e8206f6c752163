// Renders a page of orders from a compiled template with a partial and a helper.
const Handlebars = require('handlebars');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const page = { title: 'Orders', orders: orders(200) };
Handlebars.registerHelper('money', (amount) => amount.toFixed(2));
Handlebars.registerPartial('item', '<li>{{quantity}} x {{title}}: {{money price}}</li>');
const render = Handlebars.compile(`<h1>{{title}}</h1>
{{#each orders}}<article class="{{status}}"><h2>{{customer.name}}, {{customer.city}}</h2>
  <ul>{{#each items}}{{> item}}{{/each}}</ul>{{#if note}}<p>{{note}}</p>{{/if}}
</article>{{/each}}`);

run(1600, () => render(page));
