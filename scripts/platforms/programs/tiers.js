// The second of two loads is the costly one. The flags choose which compiler it reaches.
const items = Array.from({ length: 48 }, (_, n) => ({ [`tag${n}`]: true, x: n }));
const plain = { y: 1 };

function load(item) {
  const first = plain.y;
  return first + item.x; // costly
}

function sum() {
  let total = 0;
  for (let i = 0; i < items.length; i++) total += load(items[i]);
  return total;
}

// Under Wine, asking for the CPU time takes longer than a few rounds.
require('./work.js')(() => {
  for (let round = 0; round < 100; round++) sum();
}, Number(process.argv[2]));
