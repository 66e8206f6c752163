class Shared {
  size() {
    return 1;
  }
}
const kept = [];
const slow = () => class { size() { return 1; } }; // culprit
exports.slow = () => { for (let n = 0; n < 200; n++) kept[n & 1] = slow(); };
exports.fixed = () => { for (let n = 0; n < 200; n++) kept[n & 1] = Shared; };
exports.patience = 6;
