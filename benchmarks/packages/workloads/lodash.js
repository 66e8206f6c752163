// Groups, sorts, copies, merges and compares orders.
const _ = require('lodash');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(500);

run(130, () => {
  const copies = _.cloneDeep(records);
  return [
    _.mapValues(_.groupBy(records, 'customer.city'), (group) => _.sumBy(_.flatMap(group, 'items'), 'price')),
    _.map(_.orderBy(records, ['status', 'placed'], ['asc', 'desc']), 'id'),
    _.uniqBy(records, 'customer.email').map((order) => _.pick(order, ['id', 'customer.name'])),
    records.map((order) => _.merge({ currency: 'EUR', customer: { country: 'DE' } }, order)),
    records.map((order) => _.kebabCase(_.get(order, 'items[0].title'))),
    _.isEqual(records, copies),
  ];
});
