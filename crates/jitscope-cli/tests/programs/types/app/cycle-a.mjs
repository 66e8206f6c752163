import './cycle-b.mjs';

export function hoisted(value) {
  return value;
}
