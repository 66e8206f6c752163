// A list whose rows are as tall as their text needs. More are added as it is scrolled.
import { h } from '../dom.js';

const BATCH = 60;

export class FlowingRows {
  #count = 0;
  #render;

  /**
   * @param {Record<string, string>} attributes
   * @param {(index: number) => HTMLElement} render
   */
  constructor(attributes, render) {
    this.#render = render;
    this.element = h('div', { ...attributes, class: 'rows flowing', tabindex: 0 });
    this.element.addEventListener('scroll', () => this.#extend(), { passive: true });
    new ResizeObserver(() => this.#extend()).observe(this.element);
  }

  /** @param {number} count */
  fill(count) {
    this.#count = count;
    this.element.replaceChildren();
    this.#extend();
  }

  #extend() {
    const { scrollHeight, scrollTop, clientHeight, childElementCount: first } = this.element;
    if (scrollHeight - scrollTop > 2 * clientHeight) return;
    for (let index = first; index < Math.min(first + BATCH, this.#count); index++)
      this.element.append(this.#render(index));
  }
}
