class Item {
  constructor(name, price) {
    this.name = name;
    this.price = price;
  }

  times(count = 1) {
    return this.price * count;
  }
}

/** Adds up an order. */
function total(order, ...discounts) {
  return order.lines.reduce((sum, line) => sum + line.item.times(line.count), 0) - discounts.length;
}

function label(id) {
  return `#${id}`;
}

async function fetchItem(name) {
  return name ? Promise.resolve(new Item(name, 2)) : null;
}

module.exports = { Item, total, label, fetchItem };

if (require.main === module) {
  const item = new Item('tea', 3);
  for (let id = 0; id < 1000; id++) total({ id, lines: [{ item, count: 2 }, { item }] }, 5, 'coupon');
  label(7);
  process.argv.slice(2).forEach(label);
  fetchItem('tea').then(() => fetchItem(''));
}
