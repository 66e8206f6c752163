// The types that each function received and returned.
import { run } from '../data/run.js';
import { scriptLabel } from '../data/scripts.js';
import { h } from '../dom.js';
import { hrefTo, param } from '../route.js';
import { checkbox } from '../widgets/controls.js';
import { editorLink } from '../widgets/editor.js';
import { tablePanel } from '../widgets/table.js';

export function typesView() {
  const all = run.types.flatMap((owner) => owner.sites.map((site) => ({ owner, site })));
  return [
    tablePanel({
      title: 'Types',
      wraps: true,
      rows: all.filter(({ site }) => site.mixed || param('mixed') === ''),
      controls: [all.length > 0 && checkbox('mixed', 'Only mixed types')],
      note: run.notes.join(' '),
      empty: all.length > 0 ? 'No type is mixed.' : 'No types: record with jitscope run --types.',
      columns: [
        { title: 'Calls', isMinor: true, width: '96px', number: ({ owner }) => owner.calls },
        {
          title: 'Function',
          width: '1.6fr',
          text: ({ owner }) => owner.name,
          cell: ({ owner, site }) =>
            h(
              'a',
              { href: hrefTo(`script/${owner.script}`, { at: `${site.line}.${site.column}` }) },
              owner.name || '(anonymous)',
            ),
        },
        { title: 'Value', width: '1.3fr', text: ({ site }) => site.label.replace(/:$/, '') },
        {
          title: 'Types',
          width: '3fr',
          text: ({ site }) => site.detail,
          cell: ({ site }) => [site.mixed && h('span', 'badge mixed', 'mixed'), ' ', site.detail],
        },
        {
          title: 'Where',
          isMinor: true,
          width: '1.5fr',
          text: ({ owner }) => `${run.scripts[owner.script].name}:${owner.line}`,
          cell: ({ owner }) => [
            h('span', 'faint', `${scriptLabel(owner.script)}:${owner.line} `),
            editorLink(owner.script, [owner.line]),
          ],
        },
      ],
    }),
  ];
}
