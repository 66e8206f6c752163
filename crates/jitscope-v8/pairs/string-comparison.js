const prefix = 'a.long.qualified.name.that.many.of.them.share.';
const names = Array.from({ length: 2000 }, (_, n) => [prefix, n % 10].join(''));
const wanted = [prefix, 7].join('');
const numbers = new Map(names.map((name, n) => [name, n % 10]));
const kinds = names.map((name) => numbers.get(name));
exports.slow = () => { let count = 0; for (const name of names) if (name === wanted) count++; return count; }; // culprit
exports.fixed = () => { let count = 0; for (const kind of kinds) if (kind === 7) count++; return count; };
