function elsewhere(value) {
  return value;
}
elsewhere(require('node:worker_threads').isMainThread ? 'child' : 1);
import('./imported-elsewhere.mjs');
