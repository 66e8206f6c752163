// The first screen: where the time went, and what to edit.
import { chosenBlames } from '../data/blames.js';
import { h } from '../dom.js';
import { costPanel } from '../widgets/costs.js';
import { timelinePanel } from '../widgets/timeline.js';
import { causesPanel } from './causes.js';
import { findingsPanel } from './findings.js';

const ISOLATES_IN_VIEW = 1.3;

export function overviewView() {
  const blames = chosenBlames();
  const costs = h(
    'div',
    'column',
    costPanel('function'),
    h('div', 'pair', costPanel('package'), costPanel('script')),
  );
  return [
    blames.total > 0 && causesPanel(blames),
    h('div', 'split overview', findingsPanel(blames), costs),
    timelinePanel(ISOLATES_IN_VIEW),
  ];
}
