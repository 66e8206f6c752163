export interface Sized {
  size: number;
}

export class Ledger {
  total: number;

  constructor(start: number) { // constructor
    this.total = start;
    for (let i = 0; i < 4000; i++) this.total = (this.total * 31 + i) | 0;
  }
}

export function makeItems(): Sized[] {
  const make = (n: number) => ({ [`tag${n}`]: true, size: n }); // built
  return Array.from({ length: 24 }, (_, n) => make(n));
}

export function weighAll<T extends Sized>(/* 😀 */ items: T[], rounds: number): number { // function
  let sum: number = 0;
  for (let i: number = 0; i < rounds; i++) sum += (items[i % 24] as Sized).size; // site
  return sum;
}

export const doubleIt = (value: number): number => value * 2; // deopt
