// With the argument `slow`, it reads process.env in a hot function, and a delete makes dictionaries.
const work = require('./work.js');

const isSlow = process.argv[2] === 'slow';
const users = Array.from({ length: 300 }, (_, age) => ({ name: 'n', password: 'p', age }));
if (isSlow) for (const user of users) delete user.password;

function sumAges() {
  let total = 0;
  for (let count = 0; isSlow && count < 5; count++) if (process.env.SHOP_MODE) total++;
  for (const user of users) total += user.age;
  return total;
}
work(sumAges);
