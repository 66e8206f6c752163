const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

class Shape {
  constructor(size) {
    this.size = size;
  }
}
class Circle extends Shape {}
class Square extends Shape {}
class Star extends Shape {}
class Ring extends Shape {}
class Arrow extends Shape {}
const kinds = [Shape, Circle, Square, Star, Ring, Arrow];
const shapes = Array.from({ length: 600 }, (_, n) => new kinds[fixed ? 0 : n % 6](n));

function total() {
  let sum = 0;
  for (let i = 0; i < shapes.length; i++) sum += shapes[i].size; // site
  return sum;
}
work(total);
