// The workloads' inputs: files that the installed packages ship, and records that are the same on every run.
const fs = require('node:fs');
const path = require('node:path');

const NAMES = ['Ada Okafor', 'Bruno Weiß', 'Chen Wei', "Dara O'Neill", 'Elif Kaya', 'Farid Rahimi', 'Grace Lund'];
const CITIES = ['Lagos', 'München', 'Taipei', 'Cork', 'Izmir', 'Toronto', 'Oslo', 'Lima', 'Pune'];
const PRODUCTS = ['Desk lamp', 'Pen & ink set', 'Monitor, 27"', 'Notebook', 'USB cable', 'Office chair'];
const STATUSES = ['open', 'paid', 'shipped', 'returned'];

/** @param {string} file A path under node_modules. */
function installedPath(file) {
  return path.join(__dirname, 'node_modules', file);
}

/** @param {string} file A path under node_modules. */
function installedText(file) {
  return fs.readFileSync(installedPath(file), 'utf8');
}

function readmes() {
  return ['ajv', 'fastify', 'jsdom', 'joi', 'qs', 'semver', 'terser', 'winston'].map((name) => installedText(`${name}/README.md`));
}

/** The CommonJS sources of a small library. */
function sources() {
  return ['application', 'request', 'response', 'utils', 'view'].map((name) => installedText(`express/lib/${name}.js`));
}

/**
 * A shop's orders. One in four has a note.
 * @param {number} count
 */
function orders(count) {
  let state = 1;
  /** @param {number} limit */
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  /** @param {string[]} choices */
  const pick = (choices) => choices[below(choices.length)];
  return Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    status: pick(STATUSES),
    placed: new Date(Date.UTC(2024, 0, 1) + below(365 * 86400) * 1000).toISOString(),
    customer: { name: pick(NAMES), email: `customer${below(5000)}@example.com`, city: pick(CITIES) },
    items: Array.from({ length: 1 + below(4) }, () => ({
      sku: `SKU-${1000 + below(9000)}`,
      title: pick(PRODUCTS),
      quantity: 1 + below(5),
      price: (100 + below(20000)) / 100,
    })),
    ...(below(4) === 0 && { note: 'Leave it at the door, please.' }),
  }));
}

/**
 * Orders as a validator meets them: one in ten has two faults.
 * @param {number} count
 */
function submittedOrders(count) {
  return orders(count).map((order) => (order.id % 10 ? order : { ...order, status: 'lost', items: [] }));
}

/**
 * An HTML page that lists orders.
 * @param {number} count
 */
function ordersPage(count) {
  const articles = orders(count).map(({ id, status, customer, items }) => {
    const rows = items.map((item) => `<tr><td>${item.sku}</td><td class="price">${item.price}</td></tr>`);
    return `<article class="order ${status}" data-id="${id}">
      <h2><a href="/orders/${id}">${customer.name}</a></h2><table>${rows.join('')}</table></article>`;
  });
  return `<!doctype html><html><head><title>Orders</title></head><body><main>${articles.join('\n')}</main></body></html>`;
}

module.exports = { STATUSES, installedPath, installedText, orders, ordersPage, readmes, sources, submittedOrders };
