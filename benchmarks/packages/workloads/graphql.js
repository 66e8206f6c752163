// Parses, validates and executes a query.
process.env.NODE_ENV = 'production';
const { buildSchema, graphql } = require('graphql');
const { orders } = require('../inputs.js');
const { run } = require('../run.js');

const records = orders(200);
const schema = buildSchema(`
  type Customer { name: String!, email: String!, city: String! }
  type Item { sku: ID!, title: String!, quantity: Int!, price: Float! }
  type Order { id: ID!, status: String!, customer: Customer!, items: [Item!]!, note: String }
  type Query { orders(first: Int!): [Order!]! }`);
const source = `query Orders($first: Int!) { orders(first: $first) { id status note customer { name city } items { ...Line } } }
  fragment Line on Item { title quantity price }`;
const rootValue = { orders: async ({ first }) => records.slice(0, first) };

run(320, () => Promise.all([1, 10, 50, 200].map((first) => graphql({ schema, source, rootValue, variableValues: { first } }))));
