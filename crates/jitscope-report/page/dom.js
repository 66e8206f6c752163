// Builds elements. Strings only ever become text nodes and attribute values.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number | boolean | null | undefined>} attributes Or just the classes.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(
    typeof attributes === 'string' ? { class: attributes } : attributes,
  )) {
    if (value || value === 0) element.setAttribute(name, value === true ? '' : String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * The page's policy forbids `style` attributes, but not this.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Record<string, string>} properties
 */
export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/**
 * @param {string} title
 * @param {Child | Child[]} aside What follows the title on its line.
 * @param {(Child | Child[])[]} content
 */
export function panel(title, aside, ...content) {
  return h(
    'section',
    { class: 'panel', 'aria-label': title },
    h('header', '', h('h2', '', title), aside),
    ...content,
  );
}

/** @param {string | null | false} text */
export function remark(text) {
  return text ? h('p', 'remark', withCode(text)) : null;
}

/** @param {string} sentence With commands in backticks. */
export function withCode(sentence) {
  const parts = sentence.split('`');
  return (parts.length % 2 === 1 ? parts : [sentence]).map((part, index) =>
    index % 2 === 1 ? h('code', '', part) : part,
  );
}

/**
 * @param {string[]} titles Those that start with `#` are of numbers.
 * @param {(Child | Child[])[][]} rows
 */
export function smallTable(titles, rows) {
  const classes = titles.map((title) => (title.startsWith('#') ? 'number' : ''));
  const head = h(
    'tr',
    '',
    titles.map((title, index) => h('th', classes[index], title.replace('#', ''))),
  );
  const body = rows.map((cells) =>
    h(
      'tr',
      '',
      cells.map((cell, index) => h('td', classes[index], cell)),
    ),
  );
  return h('table', 'small', h('thead', '', head), h('tbody', '', body));
}
