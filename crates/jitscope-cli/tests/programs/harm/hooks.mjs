const url = 'virtual:double';

export const resolve = (name, context, next) => (name === url ? { url, shortCircuit: true } : next(name, context));
export const load = (name, context, next) =>
  name === url ? { format: 'module', source: 'export default (n) => n * 2', shortCircuit: true } : next(name, context);
