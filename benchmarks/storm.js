// Each object has a getter of its own, so V8 would log a new shape and a miss for every one.
const box = (width, height) => ({
  width,
  height,
  get area() {
    return this.width * this.height;
  },
});

let total = 0;
for (let i = 0; i < 2e6; i++) total += box(i & 15, 3).area;
console.log(total);
