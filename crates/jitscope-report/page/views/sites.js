// The table of inline caches.
import { isNarrowed } from '../data/profile.js';
import { run } from '../data/run.js';
import { h } from '../dom.js';
import { hrefTo, param, paramLink } from '../route.js';
import { checkbox } from '../widgets/controls.js';
import { functionLink, placeLink, placeOf, placeText } from '../widgets/links.js';
import { siteCost, siteTone } from '../widgets/marks.js';
import { tablePanel } from '../widgets/table.js';

/**
 * @param {import('../data/schema').Explained[]} list
 * @returns {import('../widgets/table.js').Column<number>[]} For rows that are indexes into it.
 */
export function whereColumns(list) {
  const placeAt = (/** @type {number} */ index) => placeOf(list[index]);
  /** @type {<T>(use: (place: import('../data/schema').Place) => T) => (index: number) => T | ''} */
  const ifPlaced = (use) => (index) => {
    const place = placeAt(index);
    return place ? use(place) : '';
  };
  return [
    {
      title: 'Function',
      isMinor: true,
      width: '2fr',
      text: ifPlaced(([fn]) => run.functions[fn].name),
      cell: ifPlaced(([fn]) => functionLink(fn)),
    },
    { title: 'Where', width: '2fr', text: ifPlaced(placeText), cell: (index) => placeLink(placeAt(index)) },
    {
      title: 'Package',
      isMinor: true,
      width: '1fr',
      text: ifPlaced(([fn]) => run.packages[run.functions[fn].package]),
    },
  ];
}

/**
 * @param {string} name An inline cache's state, or a deopt's class.
 * @param {string} tone
 */
export function badge(name, tone = name) {
  return h('span', `badge ${tone}`, name);
}

export function wholeRunRemark() {
  return isNarrowed() ? ' These figures are for the whole run.' : '';
}

/**
 * The runtime has the same few dozen slow sites in every run.
 * @param {import('../data/schema').Site} site
 */
function isOfInterest({ notable, ticks, function: fn }) {
  return notable && (ticks > 0 || fn === null || run.packages[run.functions[fn].package] !== '(runtime)');
}

export function sitesView() {
  const { sites } = run;
  const finding = param('finding') === '' ? undefined : run.findings[Number(param('finding'))];
  const rows =
    finding?.sites ?? [...sites.keys()].filter((index) => isOfInterest(sites[index]) || param('all') !== '');
  const controls = finding
    ? [`Only: ${finding.title}`, paramLink({ finding: '' }, 'Show all')]
    : [sites.length > 0 && checkbox('all', 'Fast sites and the runtime’s own too')];
  const title = (/** @type {number} */ index) =>
    sites[index].title.replace(`${sites[index].state} `, '').replace(/ \([\d,]+ shapes\)$/, '');
  return [
    tablePanel({
      title: 'Inline caches',
      rows,
      controls,
      note: run.remarks.sites + wholeRunRemark(),
      empty:
        sites.length > 0
          ? 'No site in your code or a package is polymorphic or megamorphic.'
          : run.remarks.sites,
      columns: [
        {
          title: 'Time',
          width: '68px',
          number: (index) => sites[index].ticks,
          cell: (index) => siteCost(sites[index]),
        },
        {
          title: 'State',
          isMinor: true,
          width: '116px',
          text: (index) => sites[index].state,
          cell: (index) => badge(sites[index].state, siteTone(sites[index])),
        },
        {
          title: 'Access',
          width: '2fr',
          text: title,
          cell: (index) => h('a', { href: hrefTo(`site/${index}`) }, title(index)),
        },
        { title: 'Shapes', isMinor: true, width: '68px', number: (index) => sites[index].shapeCount },
        { title: 'Misses', isMinor: true, width: '76px', number: (index) => sites[index].misses },
        ...whereColumns(sites),
      ],
    }),
  ];
}
