const defaults = { host: 'h', port: 1, retries: 3, debug: false };
const ports = Array.from({ length: 1000 }, (_, port) => ({ port }));
exports.slow = () => ports.map((own) => Object.assign({}, defaults, own)); // culprit
exports.fixed = () => ports.map(({ port }) => ({ host: defaults.host, port, retries: defaults.retries, debug: defaults.debug }));
