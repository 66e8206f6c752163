// Parses, shifts, compares and formats dates, in a time zone.
const { DateTime } = require('luxon');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const times = orders(500).map((order) => order.placed);
const today = DateTime.fromISO('2025-01-15T12:00:00Z');

run(15, () =>
  times.map((time) => {
    const placed = DateTime.fromISO(time, { zone: 'Europe/Berlin', locale: 'en-US' });
    const due = placed.plus({ days: 30 }).endOf('day');
    return [placed.toFormat('ccc, d LLL yyyy HH:mm'), due.toISO(), today.diff(placed, 'days').days];
  }),
);
