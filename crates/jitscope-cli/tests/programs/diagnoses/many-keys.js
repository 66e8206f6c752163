const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

const names = ['north', 'south', 'east', 'west', 'up', 'down'];
const table = { north: 1, south: 2, east: 3, west: 4, up: 5, down: 6 };
const map = new Map(Object.entries(table));

function total() {
  let sum = 0;
  for (let i = 0; i < 600; i++) sum += fixed ? map.get(names[i % 6]) : table[names[i % 6]]; // site
  return sum;
}
work(total);
