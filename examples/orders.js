// Totals a day's orders. They come from six places, and each builds them in its own way.
const sources = [
  (id) => ({ id, price: id % 90, quantity: 1 }),
  (id) => ({ id, quantity: 2, price: id % 70 }),
  (id) => ({ price: id % 50, id, quantity: 3 }),
  (id) => ({ price: id % 30, quantity: 4, id }),
  (id) => ({ quantity: 5, id, price: id % 20 }),
  (id) => ({ quantity: 6, price: id % 10, id }),
];

function revenue(orders) {
  let total = 0;
  for (const order of orders) {
    total += order.price * order.quantity;
  }
  return total;
}

function checksum(values) {
  let hash = 0;
  for (const value of values) hash = (hash * 31 + value) % 1000003;
  return hash;
}

const orders = Array.from({ length: 1000 }, (_, id) => sources[id % sources.length](id));
const totals = [];
for (let day = 0; day < 80000; day++) totals.push(revenue(orders));
console.log(checksum(totals));
