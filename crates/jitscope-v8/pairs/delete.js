const make = (id) => ({ id, password: 'p', name: 'n' });
function slow(user) {
  delete user.password; // culprit
  return user;
}
const fixed = ({ id, name }) => ({ id, name });
const ids = Array.from({ length: 1000 }, (_, n) => n);
exports.slow = () => ids.map(make).map(slow);
exports.fixed = () => ids.map(make).map(fixed);
exports.patience = 5;
