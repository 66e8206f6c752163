const vm = require('node:vm');

const script = new vm.Script('a + 1');
const context = vm.createContext({ a: 1 });
exports.slow = () => script.runInContext(vm.createContext({ a: 1 })); // culprit
exports.fixed = () => script.runInContext(context);
exports.patience = 3;
