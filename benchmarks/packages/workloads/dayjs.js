// Parses, shifts, compares and formats dates.
const dayjs = require('dayjs');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const times = orders(1000).map((order) => order.placed);
const today = dayjs('2025-01-15T12:00:00Z');

run(160, () =>
  times.map((time) => {
    const placed = dayjs(time);
    const due = placed.add(30, 'day').endOf('day');
    return [placed.format('ddd, D MMM YYYY HH:mm'), due.toISOString(), today.diff(placed, 'day')];
  }),
);
