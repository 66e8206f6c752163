// Every sampled function.
import { run } from '../data/run.js';
import { param, paramLink } from '../route.js';
import { costPanel } from '../widgets/costs.js';
import { timelinePanel } from '../widgets/timeline.js';

export function functionsView() {
  const only = param('package') === '' ? undefined : Number(param('package'));
  const table = costPanel('function', {
    keeps: (fn) => only === undefined || run.functions[fn].package === only,
    before: [
      { title: 'Self ticks', isMinor: true, width: '84px', number: (cost) => cost.self },
      { title: 'Total ticks', isMinor: true, width: '84px', number: (cost) => cost.total },
    ],
    after: [
      {
        title: 'Package',
        isMinor: true,
        width: '1fr',
        text: ({ key }) => run.packages[run.functions[key].package],
      },
    ],
    controls:
      only === undefined ? [] : [`Only ${run.packages[only]}`, paramLink({ package: '' }, 'Show all')],
  });
  return [timelinePanel(), table];
}
