const recent = new Array(2e5).fill(null);
const numbers = new Float64Array(recent.length * 3);
function remember(slot) {
  recent[slot] = { at: slot, place: { x: slot, y: 1 }, tags: [slot, slot] }; // culprit
}
function store(slot) {
  numbers[slot * 3] = numbers[slot * 3 + 1] = numbers[slot * 3 + 2] = slot;
}
exports.slow = () => { for (let slot = 0; slot < recent.length; slot++) remember(slot); };
exports.fixed = () => { for (let slot = 0; slot < recent.length; slot++) store(slot); };
exports.patience = 2;
