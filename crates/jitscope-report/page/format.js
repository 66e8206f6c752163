const WHOLE_NUMBER = new Intl.NumberFormat('en-US');

/** @param {number} count */
export function formatCount(count) {
  return WHOLE_NUMBER.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = (100 * part) / Math.max(whole, 1);
  return part > 0 && percent < 0.05 ? '<0.1%' : `${percent.toFixed(1)}%`;
}

/** @param {number} ms */
export function formatTime(ms) {
  return ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${Number((ms / 1000).toFixed(2))} s`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  return bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`;
}
