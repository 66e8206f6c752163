const names = Array.from({ length: 500 }, (_, index) => `name${index}`);
exports.slow = () => {
  const entries = [];
  for (let index = 0; index < names.length; index++) {
    entries.push({ [names[index]]: index }); // culprit
  }
  return entries.length;
};
exports.fixed = () => {
  const entries = [];
  for (let index = 0; index < names.length; index++) entries.push([names[index], index]);
  return entries.length;
};
