const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

function Reading(id) {
  this.id = id;
  this.value = fixed ? NaN : 0;
}
const readings = Array.from({ length: 200_000 }, (_, id) => new Reading(id));
readings[0].value = 0.5;

let next = 0;
work(() => {
  let sum = 0;
  for (let i = 0; i < 1000; i++) sum += readings[next++ % readings.length].id; // site
  return sum;
}, 200);
