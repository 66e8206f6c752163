// Loads a page, queries it, changes it and serialises it.
const { JSDOM } = require('jsdom');
const { ordersPage } = require('../inputs.js');
const { run } = require('../run.js');

const html = ordersPage(100);

run(8, () => {
  const dom = new JSDOM(html);
  const { document } = dom.window;
  for (const order of document.querySelectorAll('article.order')) {
    const button = document.createElement('button');
    button.textContent = `Pay ${order.querySelector('td.price').textContent}`;
    order.append(button);
    order.classList.add('seen');
  }
  const output = dom.serialize();
  dom.window.close();
  return output;
});
