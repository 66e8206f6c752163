const { EventEmitter } = require('node:events');

function serve(afterEach) {
  const bus = new EventEmitter().setMaxListeners(0);
  for (let request = 0; request < 1000; request++) {
    const listener = () => {};
    bus.on('change', listener);
    bus.emit('change'); // culprit
    afterEach(bus, listener);
  }
}
exports.slow = () => serve(() => {});
exports.fixed = () => serve((bus, listener) => bus.off('change', listener));
