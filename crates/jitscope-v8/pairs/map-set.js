const nodes = Array.from({ length: 5000 }, (_, id) => ({ id, depth: 0 }));
exports.slow = () => {
  const depths = new Map();
  for (const node of nodes) depths.set(node, node.id); // culprit
  return depths.get(nodes[7]);
};
exports.fixed = () => {
  for (const node of nodes) node.depth = node.id;
  return nodes[7].depth;
};
