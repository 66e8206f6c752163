// Prints the size of a month's invoices. Two lines that look harmless take nearly all of the time.
const template = { currency: 'EUR', lines: [], sender: { name: 'Shop', city: 'Berlin' } };

function price(amount) {
  return amount.toLocaleString('de-DE', { style: 'currency', currency: 'EUR' });
}

function invoice(id) {
  const copy = JSON.parse(JSON.stringify(template));
  copy.lines.push(`${id}: ${price(id * 1.19)}`);
  return copy;
}

let size = 0;
for (let id = 0; id < 30000; id++) size += invoice(id).lines[0].length;
console.log(size);
