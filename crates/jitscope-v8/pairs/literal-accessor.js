class Box {
  constructor(side) {
    this.side = side;
  }

  get area() {
    return this.side ** 2;
  }
}
const slow = (side) => ({ side, get area() { return this.side ** 2; } }); // culprit
exports.slow = () => { let sum = 0; for (let n = 0; n < 1000; n++) sum += slow(n).area; return sum; };
exports.fixed = () => { let sum = 0; for (let n = 0; n < 1000; n++) sum += new Box(n).area; return sum; };
exports.patience = 5;
