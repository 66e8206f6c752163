// Shows the view that the URL names.
import { run } from './data/run.js';
import { h, panel, remark, withCode } from './dom.js';
import { counted, formatTime } from './format.js';
import { restoreSpot, saveSpot } from './restore.js';
import { currentRoute, hrefTo } from './route.js';
import { cpuView } from './views/cpu.js';
import { deoptView, deoptsView } from './views/deopts.js';
import { flameView } from './views/flame.js';
import { functionView } from './views/function.js';
import { functionsView } from './views/functions.js';
import { overviewView } from './views/overview.js';
import { scriptView } from './views/script.js';
import { siteView } from './views/site.js';
import { sitesView } from './views/sites.js';
import { stallView, stallsView } from './views/stalls.js';
import { startupView } from './views/startup.js';
import { traceView } from './views/trace.js';
import { typesView } from './views/types.js';
import { editorChoice } from './widgets/editor.js';

/** @typedef {(id: number) => import('./dom.js').Child[] | undefined} View */

const hasOnlyTypes = run.types.length > 0 && run.isolates.length === 0;

/** @type {{name: string, isShown: boolean, views: Record<string, View>}[]} A tab leads to its first view. */
const TABS = [
  { name: 'Overview', isShown: !hasOnlyTypes, views: { '': hasOnlyTypes ? typesView : overviewView } },
  { name: 'Flame graph', isShown: !hasOnlyTypes, views: { flame: flameView } },
  {
    name: 'Functions',
    isShown: !hasOnlyTypes,
    views: { functions: functionsView, function: functionView, script: scriptView },
  },
  { name: 'Inline caches', isShown: !hasOnlyTypes, views: { sites: sitesView, site: siteView } },
  { name: 'Deopts', isShown: !hasOnlyTypes, views: { deopts: deoptsView, deopt: deoptView } },
  { name: 'Stalls', isShown: run.eventLoops !== null, views: { stalls: stallsView, stall: stallView } },
  { name: 'Start-up', isShown: run.modules.length > 0, views: { startup: startupView } },
  { name: 'CPU', isShown: run.cpu !== null && !hasOnlyTypes, views: { cpu: cpuView } },
  { name: 'Types', isShown: run.types.length > 0, views: { types: typesView } },
  { name: 'Trace', isShown: run.trace !== null, views: { trace: traceView } },
];

const tabBar = h('nav', { 'aria-label': 'Views' });
const viewArea = h('main', { tabindex: -1 });
let shownPath = '';

function showRoute() {
  const { view, id } = currentRoute();
  const current = TABS.find((tab) => Object.hasOwn(tab.views, view));
  saveSpot();
  const links = TABS.filter((tab) => tab.isShown).map((tab) => {
    const path = Object.keys(tab.views)[0];
    return h(
      'a',
      { id: `tab-${path}`, href: hrefTo(path), 'aria-current': (tab === current || hasOnlyTypes) && 'page' },
      tab.name,
    );
  });
  tabBar.replaceChildren(...links);
  const content = current?.views[view](id) ?? [
    panel('Not found', null, remark('This run has nothing at that address.')),
  ];
  viewArea.replaceChildren(...h('div', '', content).children);
  restoreSpot(shownPath === `${view}/${id}`);
  shownPath = `${view}/${id}`;
}

const engines = [...new Set(run.isolates.map((isolate) => isolate.engine))].filter(Boolean);
const runFacts = [
  formatTime(run.duration),
  run.isolates.length > 1 && counted(run.isolates.length, run.threadNoun),
  ...engines,
];
const runTitle = h(
  'p',
  { title: run.title },
  h('code', '', run.title),
  h('span', 'faint', runFacts.filter(Boolean).join(' · ')),
);
document.body.prepend(
  h('header', 'top', h('b', '', 'jitscope'), tabBar, runTitle, editorChoice(showRoute)),
  viewArea,
);
if (run.warning) viewArea.before(h('p', { class: 'note incomplete', role: 'alert' }, withCode(run.warning)));
if (run.narrowing) viewArea.before(h('p', { class: 'note narrowing', role: 'note' }, run.narrowing));
addEventListener('hashchange', showRoute);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', showRoute);
showRoute();
