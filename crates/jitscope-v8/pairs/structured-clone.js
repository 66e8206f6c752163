const state = { count: 0, users: Array.from({ length: 200 }, (_, id) => ({ id, name: `user ${id}` })) };
exports.slow = () => {
  const next = structuredClone(state); // culprit
  next.count++;
  return next;
};
exports.fixed = () => ({ ...state, count: state.count + 1 });
