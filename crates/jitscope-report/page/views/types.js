// The types that each function received and returned.
import { run } from '../data/run.js';
import { h } from '../dom.js';
import { hrefTo, param } from '../route.js';
import { checkbox } from '../widgets/controls.js';
import { withoutFolders } from '../widgets/links.js';
import { tablePanel } from '../widgets/table.js';

export function typesView() {
  const all = run.types.flatMap((owner) => owner.sites.map((site) => ({ owner, site })));
  return [
    tablePanel({
      title: 'Types',
      rows: all.filter(({ site }) => site.mixed || param('mixed') === ''),
      controls: [all.length > 0 && checkbox('mixed', 'Only mixed types')],
      note: run.notes.join(' '),
      empty: all.length > 0 ? 'No type is mixed.' : 'No types: record with jitscope run --types.',
      columns: [
        { title: 'Calls', width: '96px', number: ({ owner }) => owner.calls },
        {
          title: 'Function',
          width: '1fr',
          text: ({ owner }) => owner.name,
          cell: ({ owner, site }) =>
            h(
              'a',
              { href: hrefTo(`script/${owner.script}`, { at: `${site.line}.${site.column}` }) },
              owner.name || '(anonymous)',
            ),
        },
        { title: 'Value', width: '120px', text: ({ site }) => site.label.replace(/:$/, '') },
        {
          title: 'Types',
          width: '4fr',
          text: ({ site }) => site.detail,
          cell: ({ site }) => [site.mixed && h('span', 'badge mixed', 'mixed'), ' ', site.detail],
        },
        {
          title: 'Where',
          width: '1fr',
          text: ({ owner }) => `${run.scripts[owner.script].name}:${owner.line}`,
          cell: ({ owner }) =>
            h('span', 'faint', `${withoutFolders(run.scripts[owner.script].name)}:${owner.line}`),
        },
      ],
    }),
  ];
}
