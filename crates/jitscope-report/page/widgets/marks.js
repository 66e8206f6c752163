// What is known of a script's lines and expressions.
import { placesOf } from '../data/hottest.js';
import { shareOfRun } from '../data/profile.js';
import { run } from '../data/run.js';
import { h } from '../dom.js';
import { hrefTo } from '../route.js';

const LONGEST_CHIP = 40;

/**
 * @typedef {object} Mark
 * @property {number} column
 * @property {string} kind Its classes.
 * @property {string} title
 * @property {string} [path] Where it leads.
 * @property {string} [chip] Shown after the expression.
 */

/** @param {import('../data/schema').Site} site */
export function siteCost({ precision, ticks }) {
  return precision === 'none' && ticks === 0
    ? '?'
    : `${precision === 'function' ? '~' : ''}${shareOfRun(ticks)}`;
}

/**
 * The class that colours a site. One that has a single shape can still be slow.
 * @param {import('../data/schema').Site} site
 */
export function siteTone(site) {
  const isInFinding = site.ticks > 0 && findingOf(site) !== undefined;
  return `${site.state}${site.cause || isInFinding ? ' slow' : ''}`;
}

/**
 * The finding that a site's time counts for, be it about the site or about the expression there.
 * @param {import('../data/schema').Site} site
 */
export function findingOf(site) {
  const isHere = (/** @type {import('../data/schema').Place | null} */ place) =>
    place !== null &&
    place[0] === site.place?.[0] &&
    place[1] === site.place[1] &&
    place[2] === site.place[2];
  return (
    run.findings.find(({ sites }) => sites.some((index) => run.sites[index] === site)) ??
    run.findings.find(({ place, others }) => isHere(place) || others.some(([other]) => isHere(other)))
  );
}

/**
 * By line.
 * @param {number} script
 */
export function annotationsOf(script) {
  /** @type {Map<number, {ticks: number, marks: Mark[]}>} */
  const lines = new Map();
  const at = (/** @type {number} */ line) => {
    const known = lines.get(line) ?? { ticks: 0, marks: [] };
    lines.set(line, known);
    return known;
  };
  const isHere = (/** @type {number} */ fn) => run.functions[fn].script === script;
  for (const [fn, line, ticks] of run.lines) if (isHere(fn)) at(line).ticks += ticks;
  run.sites.forEach((site, index) => {
    if (!site.notable || !site.place || !isHere(site.place[0])) return;
    const [kind, chip] = [`ic ${siteTone(site)}`, site.ticks > 0 ? siteCost(site) : undefined];
    at(site.place[1]).marks.push({
      column: site.place[2],
      kind,
      title: site.title,
      path: `site/${index}`,
      chip,
    });
  });
  for (const finding of run.findings.filter(({ sites, deopt }) => sites.length === 0 && deopt === null)) {
    const title = finding.title.replace(/ \([\d,]+ places\)$/, '');
    const brief = title.length > LONGEST_CHIP ? `${title.slice(0, LONGEST_CHIP)}…` : title;
    for (const { place, ticks } of placesOf(finding)) {
      if (!place || !isHere(place[0])) continue;
      const chip = finding.isWait ? brief : `${shareOfRun(ticks)} ${brief}`;
      at(place[1]).marks.push({ column: place[2], kind: 'slow', title, chip });
    }
  }
  run.deopts.forEach(({ place, title, count, class: level }, index) => {
    if (!place || !isHere(place[0]) || level === 'osr') return;
    const chip = count > 1 ? `deopt ×${count}` : 'deopt';
    at(place[1]).marks.push({ column: place[2], kind: 'deopt', title, path: `deopt/${index}`, chip });
  });
  for (const site of run.types.filter((typed) => typed.script === script).flatMap((typed) => typed.sites)) {
    const kind = site.mixed ? 'type mixed' : 'type';
    at(site.line).marks.push({
      column: site.column,
      kind,
      title: `${site.label} ${site.detail}`,
      chip: site.names,
    });
  }
  return lines;
}

/**
 * A row's text, coloured, with the word at each mark underlined.
 * @param {ReturnType<import('../data/source.js').Source['row']>} row
 * @param {Mark[]} marks Those of its line.
 */
export function markedText({ text, tokens, column }, marks) {
  const spans = marks.flatMap((mark) => {
    const start = Math.max(mark.column, 1) - column;
    const word = /^[\p{ID_Continue}$#]+|^./u.exec(text.slice(start))?.[0];
    return start >= 0 && word ? [{ mark, start, end: start + word.length }] : [];
  });
  const cuts = [
    ...new Set([0, text.length, ...[...tokens, ...spans].flatMap(({ start, end }) => [start, end])]),
  ];
  return cuts
    .sort((a, b) => a - b)
    .slice(1)
    .flatMap((end, index) => {
      const holds = (/** @type {{start: number, end: number}} */ span) => span.start < end && end <= span.end;
      const piece = h('span', tokens.find(holds)?.kind ?? '', text.slice(cuts[index], end));
      const chips = spans
        .filter((span) => span.end === end && span.mark.chip)
        .map(({ mark }) => markElement(mark, 'chip', mark.chip));
      const marked = spans.find(holds);
      return [marked ? markElement(marked.mark, 'mark', piece) : piece, ...chips];
    });
}

/**
 * @param {Mark} mark
 * @param {string} form
 * @param {import('../dom.js').Child} content
 */
function markElement({ kind, title, path, column }, form, content) {
  return h(
    path ? 'a' : 'span',
    { class: `${form} ${kind}`, title, href: path && hrefTo(path), 'data-column': column },
    content,
  );
}
