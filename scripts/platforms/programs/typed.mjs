class Point {
  x = 1;
}

export function lengthOf(value) {
  return value.x ?? value.length;
}

for (let i = 0; i < 1000; i++) lengthOf(i % 4 ? new Point() : 'text');
