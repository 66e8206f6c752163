const days = Array.from({ length: 500 }, (_, n) => (n % 7) * 864e5);
const format = new Intl.DateTimeFormat('en-GB', { weekday: 'long' });
const names = new Map();
exports.slow = () => days.map((day) => format.format(day)); // culprit
exports.fixed = () => days.map((day) => names.get(day) ?? names.set(day, format.format(day)).get(day));
