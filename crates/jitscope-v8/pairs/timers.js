const save = () => {};
exports.slow = () => {
  let timer;
  for (let change = 0; change < 2000; change++) timer = (clearTimeout(timer), setTimeout(save, 500)); // culprit
  clearTimeout(timer);
};
exports.fixed = () => {
  const timer = setTimeout(save, 500);
  for (let change = 0; change < 2000; change++) timer.refresh();
  clearTimeout(timer);
};
