// Each function has a name that esbuild changes or drops.
export class Store {
  static empty = new Store(0);
  total = 0;
  constructor(rounds: number) {
    for (let i = 0; i < rounds; i++) this.total = (this.total * 31 + i) | 0;
  }
}

async function loadAll(rounds: number) {
  let sum = await 0;
  for (let i = 0; i < rounds; i++) sum = (sum * 31 + i) | 0;
  return sum;
}

const sums = [3e7].map(function sumUp(rounds: number) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) sum = (sum * 31 + i) | 0;
  return sum;
});
loadAll(3e7).then((sum) => console.log(sum, sums, new Store(3e7).total));
