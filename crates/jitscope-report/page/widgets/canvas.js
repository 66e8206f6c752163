import { h } from '../dom.js';

/**
 * @typedef {object} Surface
 * @property {CanvasRenderingContext2D} pen
 * @property {number} width
 * @property {number} height
 * @property {(colour: string) => void} fillWith Takes a variable of the theme.
 */

/**
 * A canvas that takes its size from the style sheet, and is drawn again when that changes.
 * @param {Record<string, string | number>} attributes
 * @param {(surface: Surface) => void} paint
 */
export function liveCanvas(attributes, paint) {
  const canvas = h('canvas', attributes);
  const redraw = () => {
    const [pen, width, height] = [canvas.getContext('2d'), canvas.clientWidth, canvas.clientHeight];
    if (!pen || width === 0) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [style, colours] = [getComputedStyle(canvas), new Map()];
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = 'middle';
    const fillWith = (/** @type {string} */ name) => {
      if (!colours.has(name)) colours.set(name, style.getPropertyValue(name));
      pen.fillStyle = colours.get(name);
    };
    paint({ pen, width, height, fillWith });
  };
  new ResizeObserver(redraw).observe(canvas);
  return { canvas, redraw };
}

/**
 * As much of a label as fits a box.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {[x: number, y: number, width: number, height: number]} box
 */
export function drawLabel(pen, text, [x, y, width, height]) {
  const room = width - 7;
  if (room < 18) return;
  let shown = text.slice(0, room / 3);
  for (let wide; (wide = pen.measureText(shown).width) > room;) {
    shown = `${shown.slice(0, Math.min(shown.length - 2, (shown.length * room) / wide))}…`;
  }
  pen.fillText(shown, x + 4, y + height / 2 + 0.5);
}
