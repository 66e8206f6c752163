import { createRequire } from 'node:module';

interface Point { x: number }
abstract class Shape<T> {
  abstract area(): T;
}
class Square extends Shape<number> {
  area(): number { return 1 as number; }
}
function overloaded(value: number): number;
function overloaded(this: void, value: unknown): unknown { return value!; }
function* counting<T>(from: T, step?: number, ...more: T[]): Generator<T> { yield from; }
const typeScriptModule = <T,>({ x }: Point, scale: number = 1, unit?: T, ...more: T[]): number => x * scale; // arrow

typeScriptModule({ x: overloaded(new Square().area()) }, [...counting(1)][0]);
createRequire(import.meta.url)('./typed.cts');
