// Three kinds of object share one dictionary shape. Only the first two can be told by a property.
const work = require('../work.js');

const users = Array.from({ length: 200 }, (_, age) => {
  const user = { name: 'n', password: 'p', shoeSize: age, hatSize: 1 };
  delete user.password; // first
  return user;
});
const config = { host: 'h', debug: true, retryCount: 3, hatSize: 2 };
delete config.debug; // second

function total() {
  let sum = 0;
  for (const user of users) sum += user.shoeSize;
  for (const user of users) sum += user.hatSize;
  return sum + config.retryCount;
}
work(total);
