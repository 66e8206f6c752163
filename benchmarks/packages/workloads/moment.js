// Parses, shifts, compares and formats dates.
const moment = require('moment');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const times = orders(1000).map((order) => order.placed);
const today = moment('2025-01-15T12:00:00Z');

run(36, () =>
  times.map((time) => {
    const placed = moment(time);
    const due = placed.clone().add(30, 'days').endOf('day');
    return [placed.format('ddd, D MMM YYYY HH:mm'), due.toISOString(), today.diff(placed, 'days'), placed.from(today)];
  }),
);
