// Short names for scripts: the file, and the folder that tells it from others of that name.
import { run } from './run.js';

/** @param {string} path */
export function withoutFolders(path) {
  const file = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  return path.startsWith('node:') && file !== path ? `node:…/${file}` : file || path;
}

const inUse = new Set([...run.functions, ...run.types].map((it) => it.script));
/** @type {Map<string, number[]>} */
const byFile = new Map();
run.scripts.forEach(({ name }, script) => {
  const namesakes = byFile.get(withoutFolders(name)) ?? [];
  byFile.set(withoutFolders(name), namesakes);
  if (inUse.has(script)) namesakes.push(script);
});

/** @type {string[]} */
const labels = [];
const foldersOf = (/** @type {number} */ script) =>
  run.scripts[script].name.split(/[/\\]/).slice(0, -1).reverse();

/** @param {number} script */
function labelOf(script) {
  const { name } = run.scripts[script];
  const [file, folders] = [withoutFolders(name), foldersOf(script)];
  const namesakes = byFile.get(file) ?? [];
  const versions = namesakes.filter((other) => run.scripts[other].name === name);
  const version = versions.length > 1 ? `(${versions.indexOf(script) + 1})` : '';
  if (name.startsWith('node:')) return (namesakes.length > versions.length ? name : file) + version;

  let rivals = namesakes.filter((other) => !versions.includes(other)).map(foldersOf);
  const parts = [file + version];
  for (let depth = 0; depth < folders.length && rivals.length > 0; depth++) {
    const alike = rivals.filter((other) => other[depth] === folders[depth]);
    const part = alike.length < rivals.length ? folders[depth] : '…';
    if (part !== '…' || parts[0] !== '…') parts.unshift(part);
    rivals = alike;
  }
  // A package's name says more than `dist` or `lib`.
  const owner = folders[folders.indexOf('node_modules') - 1];
  const isVague = parts.length > 1 || file.startsWith('index.');
  return owner && isVague && !parts.includes(owner)
    ? [owner, ...parts].join('/').replace('/', ': ')
    : parts.join('/');
}

/** @param {number} script */
export function scriptLabel(script) {
  return (labels[script] ??= labelOf(script));
}
