import { Ledger, doubleIt, makeItems, weighAll } from './shapes.ts';
import type { Sized } from './shapes.ts';

const items: Sized[] = makeItems();
const optimize = new Function('f', '%PrepareFunctionForOptimization(f); f(1); %OptimizeFunctionOnNextCall(f); f(1); f(0.5);');
optimize(doubleIt);

let result = 0;
for (let round = 0; round < 8000; round++) result ^= weighAll(items, 4000) + new Ledger(round).total;
console.log(result);
