// Tables of time by function, script and package.
import { chosenProfile } from '../data/profile.js';
import { run } from '../data/run.js';
import { scriptLabel } from '../data/scripts.js';
import { h, styled } from '../dom.js';
import { counted } from '../format.js';
import { hrefTo } from '../route.js';
import { functionLink, packageSwatch, placeLink, placeText, startOf } from './links.js';
import { tablePanel } from './table.js';

/** @typedef {import('./table.js').Column<import('../data/profile.js').Cost>} CostColumn */

const NO_SCRIPT = '(builtins and native code)';

/**
 * @param {string} title
 * @param {'self' | 'total'} field
 * @returns {CostColumn}
 */
export function shareColumn(title, field) {
  const profile = chosenProfile();
  const cell = (/** @type {import('../data/profile.js').Cost} */ cost) => {
    const attributes = { class: `meter ${field}`, title: counted(cost[field], 'tick') };
    const meter = h('span', attributes, profile.share(cost[field]));
    return styled(meter, { '--share': `${(100 * cost[field]) / profile.programTicks}%` });
  };
  return { title, width: '66px', number: (cost) => cost[field], cell };
}

/** @type {CostColumn[]} */
export const FUNCTION_COLUMNS = [
  {
    title: 'Function',
    width: '3fr',
    text: ({ key }) => run.functions[key].name,
    cell: ({ key }) => [packageSwatch(run.functions[key].package), functionLink(key)],
  },
  {
    title: 'Where',
    width: '2fr',
    text: ({ key }) => placeText(startOf(key)),
    cell: ({ key }) => placeLink(startOf(key)),
  },
];

/** @type {CostColumn} */
const SCRIPT_COLUMN = {
  title: 'Script',
  width: '1fr',
  text: ({ key }) => run.scripts[key]?.name ?? NO_SCRIPT,
  cell: ({ key }) =>
    key < run.scripts.length ? h('a', { href: hrefTo(`script/${key}`) }, scriptLabel(key)) : NO_SCRIPT,
};

/** @type {CostColumn} */
const PACKAGE_COLUMN = {
  title: 'Package',
  width: '1fr',
  text: ({ key }) => run.packages[key],
  cell: ({ key }) => [
    packageSwatch(key),
    h('a', { href: hrefTo('functions', { package: key }) }, run.packages[key]),
  ],
};

/**
 * @param {'function' | 'script' | 'package'} kind
 * @param {object} [options]
 * @param {(key: number) => boolean} [options.keeps]
 * @param {CostColumn[]} [options.before] Columns to show after the shares.
 * @param {CostColumn[]} [options.after]
 * @param {import('../dom.js').Child[]} [options.controls]
 */
export function costPanel(kind, { keeps = () => true, before = [], after = [], controls } = {}) {
  const names = { function: FUNCTION_COLUMNS, script: [SCRIPT_COLUMN], package: [PACKAGE_COLUMN] }[kind];
  const shares = [shareColumn('Self', 'self'), { ...shareColumn('Total', 'total'), isMinor: true }];
  return tablePanel({
    title: `${names[0].title}s`,
    key: `-${kind}`,
    columns: [...shares, ...before, ...names, ...after],
    rows: chosenProfile()
      .by(kind)
      .filter(({ key }) => keeps(key)),
    empty: 'Nothing was sampled here.',
    controls,
  });
}
