const settings = { rate: 2 };
const watched = new Proxy(settings, { get: (target, key) => target[key] });
exports.slow = () => { let sum = 0; for (let n = 0; n < 1e4; n++) sum += watched.rate; return sum; }; // culprit
exports.fixed = () => { let sum = 0; for (let n = 0; n < 1e4; n++) sum += settings.rate; return sum; };
