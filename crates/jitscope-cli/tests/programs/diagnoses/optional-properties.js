const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

function build(n) {
  const order = fixed ? { id: n, gift: false, note: '', coupon: '' } : { id: n };
  if (n & 1) order.gift = true;
  if (n & 2) order.note = 'fragile';
  if (n & 4) order.coupon = 'spring';
  return order;
}
const orders = Array.from({ length: 600 }, (_, n) => build(n));

function total() {
  let sum = 0;
  for (let i = 0; i < orders.length; i++) sum += orders[i].id; // site
  return sum;
}
work(total);
