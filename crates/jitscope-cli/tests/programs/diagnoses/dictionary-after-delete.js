const work = require('../work.js');
const fixed = process.argv[2] === 'fixed';

function build(n) {
  const user = { password: 'secret', id: n, name: 'x' };
  if (fixed) user.password = undefined;
  else delete user.password;
  return user;
}
const users = Array.from({ length: 600 }, (_, n) => build(n));

function total() {
  let sum = 0;
  for (let i = 0; i < users.length; i++) sum += users[i].id; // site
  return sum;
}
work(total);
