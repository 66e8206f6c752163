const users = Array.from({ length: 1000 }, (_, id) => ({ id }));
const ids = users.map((user) => user.id);
exports.slow = () => ids.map((id) => users.find((user) => user.id === id)); // culprit
exports.fixed = () => {
  const byId = new Map(users.map((user) => [user.id, user]));
  return ids.map((id) => byId.get(id));
};
