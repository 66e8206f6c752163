// The places that cost the most.
import { run } from './run.js';

/**
 * Each of a finding's places, with its part of the ticks.
 * @param {import('./schema').Finding} finding
 */
export function placesOf({ place, ticks, others }) {
  return [
    { place, ticks: others.reduce((rest, [, its]) => rest - its, ticks) },
    ...others.map(([other, its]) => ({ place: other, ticks: its })),
  ];
}

/**
 * The line that costs the most, by its own ticks or by a finding, which also has those of the
 * runtime's scripts. A minified line holds much, so this also finds a column.
 * @param {(fn: number) => boolean} isWanted
 * @returns {number[] | undefined} Line and column.
 */
export function hottestPlace(isWanted) {
  const found = run.findings.flatMap(placesOf);
  const expressions = [...found, ...run.sites]
    .flatMap(({ place, ticks }) => (place && ticks > 0 && isWanted(place[0]) ? [{ place, ticks }] : []))
    .sort((a, b) => b.ticks - a.ticks);
  const [[fn, line, ticks] = [0, 0, 0]] = run.lines
    .filter(([fn, line]) => line > 0 && isWanted(fn))
    .sort((a, b) => b[2] - a[2]);
  const best = expressions.find((it) => it.ticks >= ticks || (it.place[0] === fn && it.place[1] === line));
  if (best) return best.place.slice(1);
  return ticks > 0 ? [line, run.functions[fn].line === line ? run.functions[fn].column : 0] : undefined;
}
