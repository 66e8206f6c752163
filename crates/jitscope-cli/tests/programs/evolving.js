// Tests edit this program: `MIXED` plants a megamorphic site, and `ROUNDS` makes `hash` slower.
const MIXED = false;
const ROUNDS = 1;

const make = (n, mixed) => (mixed ? { [`tag${n}`]: 1, price: n } : { price: n });
const orders = Array.from({ length: 20 }, (_, n) => make(n, MIXED));
const legacy = Array.from({ length: 20 }, (_, n) => ({ [`old${n}`]: 1, weight: n }));

function total() {
  let sum = 0;
  for (let i = 0; i < 4000; i++) sum += orders[i % 20].price; // planted
  return sum;
}

function weigh() {
  let sum = 0;
  for (let i = 0; i < 4000; i++) sum += legacy[i % 20].weight; // known
  return sum;
}

function hash() {
  let state = 0;
  for (let i = 0; i < 20000 * ROUNDS; i++) state = (Math.imul(state, 31) + i) | 0;
  return state;
}

let result = 0;
for (let i = 0; i < 6000; i++) result ^= total() + weigh() + hash();
console.log(result);
