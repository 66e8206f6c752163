class Request {
  constructor(path) {
    this.path = path;
  }
}
const paths = Array.from({ length: 2000 }, (_, n) => `/${n}`);
exports.slow = () => paths.map((path) => Object.setPrototypeOf({ path }, Request.prototype)); // culprit
exports.fixed = () => paths.map((path) => new Request(path));
