// A list of any length, of which only the rows in view exist. Arrow keys move through the rows,
// and Tab through the links of one.
import { h, styled } from '../dom.js';

const SPARE_ROWS = 8;

export class Rows {
  /** @type {Map<number, HTMLElement>} */
  #shown = new Map();
  #content = h('div', { class: 'content', role: 'presentation' });
  #count = 0;
  #current = -1;
  #height;
  #render;

  /**
   * @param {Record<string, string>} attributes
   * @param {number} height Of one row, in pixels.
   * @param {(index: number) => HTMLElement} render
   */
  constructor(attributes, height, render) {
    this.#height = height;
    this.#render = render;
    this.element = h(
      'div',
      { ...attributes, class: `rows ${attributes.class ?? ''}`, tabindex: 0 },
      this.#content,
    );
    this.element.addEventListener('scroll', () => this.#update(), { passive: true });
    this.element.addEventListener('keydown', (event) => this.#onKey(event));
    this.element.addEventListener('focusin', ({ target }) => {
      const row = target instanceof Element && target.closest('[data-row]');
      if (row) this.#current = Number(row.getAttribute('data-row'));
    });
    new ResizeObserver(() => this.#update()).observe(this.element);
  }

  /** @param {number} count */
  fill(count) {
    [this.#count, this.#current] = [count, -1];
    this.#shown.clear();
    styled(this.#content, { height: `${count * this.#height}px` }).replaceChildren();
    this.#update();
  }

  /**
   * Puts a row near the top, and has the keys start from it.
   * @param {number} index
   */
  reveal(index) {
    this.#current = index;
    this.element.scrollTop = (index - 4) * this.#height;
    this.#update();
  }

  #update() {
    if (!this.element.isConnected) return;
    const top = Math.floor(this.element.scrollTop / this.#height);
    const first = Math.max(0, top - SPARE_ROWS);
    const end = Math.min(this.#count, top + Math.ceil(this.element.clientHeight / this.#height) + SPARE_ROWS);
    for (const [index, row] of this.#shown) {
      if ((index >= first && index < end) || row.contains(document.activeElement)) continue;
      row.remove();
      this.#shown.delete(index);
    }
    for (let index = first; index < end; index++) {
      if (this.#shown.has(index)) continue;
      const row = styled(this.#render(index), {
        top: `${index * this.#height}px`,
        height: `${this.#height}px`,
      });
      row.dataset.row = String(index);
      for (const stop of [row, ...row.querySelectorAll('a')]) stop.tabIndex = -1;
      const later = [...this.#shown.keys()].filter((other) => other > index);
      this.#content.insertBefore(row, this.#shown.get(Math.min(...later)) ?? null);
      this.#shown.set(index, row);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const current = this.#shown.get(this.#current);
    if (event.key === 'Enter' && event.target === current) return current.querySelector('a')?.click();
    const page = Math.floor(this.element.clientHeight / this.#height);
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (step === undefined) return;
    event.preventDefault();
    current?.querySelectorAll('a').forEach((link) => (link.tabIndex = -1));
    this.#current = Math.max(0, Math.min(this.#count - 1, this.#current + step));
    const top = this.#current * this.#height;
    const lowest = top + this.#height - this.element.clientHeight;
    this.element.scrollTop = Math.max(lowest, Math.min(top, this.element.scrollTop));
    this.#update();
    const row = this.#shown.get(this.#current);
    row?.querySelectorAll('a').forEach((link) => (link.tabIndex = 0));
    row?.focus({ preventScroll: true });
  }
}
