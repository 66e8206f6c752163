const columns = ['name', 'street', 'city', 'country', 'phone', 'mail'];
const pages = Array.from({ length: 1000 }, (_, n) => `page ${n}`);
exports.slow = () => pages.map((page) => columns.join(' | ') + page); // culprit
exports.fixed = () => {
  const heading = columns.join(' | ');
  return pages.map((page) => heading + page);
};
