// The CPU time of every thread and process.
import { run } from '../data/run.js';
import { h, panel, remark, smallTable } from '../dom.js';
import { formatShare, formatTime } from '../format.js';
import { editLink } from '../widgets/editor.js';
import { functionLink, placeLink } from '../widgets/links.js';
import { excerpt } from '../widgets/listing.js';
import { meter } from '../widgets/meter.js';

export function cpuView() {
  if (!run.cpu) return undefined;
  const { total, parts, pool } = run.cpu;
  const rows = parts.map(([who, time]) => [
    meter(formatShare(time, total), time, total),
    formatTime(time),
    who,
  ]);
  const tasks = pool.length > 0 ? h('ol', 'findings', pool.map(taskItem)) : remark('It used no CPU time.');
  return [
    h(
      'div',
      'split',
      panel(
        'CPU time',
        h('span', 'faint', formatTime(total)),
        h('div', 'scrolls', smallTable(['#Share', '#Time', 'Used by'], rows)),
      ),
      panel('Thread pool', null, h('div', 'scrolls', tasks)),
    ),
  ];
}

/** @param {import('../data/schema').Cpu['pool'][0]} task */
function taskItem([name, time, [call, ...others]]) {
  const where = call && h('span', 'where', functionLink(call[0]), placeLink(call), editLink(call));
  const more =
    others.length > 0 &&
    h(
      'p',
      'faint',
      'It is also asked for at ',
      others.flatMap((it) => [placeLink(it), ' ']),
    );
  return h(
    'li',
    '',
    h('b', 'cost', formatTime(time)),
    h('div', '', h('h3', '', name ?? 'work that has no name', where), call && excerpt(call, 0), more),
  );
}
