const address = 'https://example.com/shop/cart?item=12&count=3';
const parts = ['host', 'pathname', 'search', 'protocol', 'port', 'hash', 'origin', 'href'];
exports.slow = () => parts.map((part) => new URL(address)[part]); // culprit
exports.fixed = () => {
  const url = new URL(address);
  return parts.map((part) => url[part]);
};
