// The flame graph, from callers down or from the sampled functions up.
import { tierColour } from '../colours.js';
import { Box } from '../data/boxes.js';
import { packageColour } from '../data/packages.js';
import { chosenProfile } from '../data/profile.js';
import { run } from '../data/run.js';
import { h, panel, remark, styled } from '../dom.js';
import { counted } from '../format.js';
import { changeParams, param } from '../route.js';
import { drawLabel, liveCanvas } from '../widgets/canvas.js';
import { choice, matcherFor, searchBox } from '../widgets/controls.js';
import { editLink } from '../widgets/editor.js';
import { functionLink, placeLink, placeText, shortName, startOf } from '../widgets/links.js';
import { legendEntry, timelinePanel } from '../widgets/timeline.js';

const BOX_HEIGHT = 19;
const THINNEST_BOX = 1;
const FLAME_KEYS =
  'Click a box to zoom and get its links. Arrow keys move, Enter zooms, Escape goes back out.';

class Flame {
  /** @type {{box: Box, x: number, width: number}[]} */
  #drawn = [];
  /** @type {boolean[] | undefined} */
  #matches;
  #deepest = 0;
  #depthGauge = h('div', '');
  tip = h('p', { class: 'tip', hidden: true });
  found = h('span', { class: 'faint', role: 'status' });
  details = h('p', { class: 'details', role: 'status' });

  /** @param {Box} zoomed */
  constructor(zoomed) {
    this.zoomed = this.chosen = zoomed;
    const attributes = {
      id: 'flame',
      tabindex: 0,
      role: 'application',
      'aria-label': `Flame graph. ${FLAME_KEYS}`,
    };
    const { canvas, redraw } = liveCanvas(attributes, (surface) => this.#draw(surface));
    this.redraw = redraw;
    this.element = h('div', 'flame', canvas, this.#depthGauge);
    this.element.addEventListener('scroll', redraw, { passive: true });
    canvas.addEventListener('pointermove', (event) => this.#showTip(event));
    canvas.addEventListener('pointerleave', () => (this.tip.hidden = true));
    canvas.addEventListener('click', (event) => this.#zoomTo(this.#boxAt(event)));
    canvas.addEventListener('keydown', (event) => this.#onKey(event));
    this.#deepest = zoomed.depth;
    requestAnimationFrame(() => {
      redraw();
      this.element.scrollTop = (zoomed.depth - 3) * BOX_HEIGHT;
    });
    this.#describe();
    this.search();
  }

  search() {
    const [profile, matches] = [this.zoomed.profile, matcherFor(param('search'))];
    const found = param('search')
      ? run.functions.map((it, fn) => matches(`${it.name} ${placeText(startOf(fn))}`))
      : undefined;
    const ticks =
      found && (profile.tally(1, (node) => (found[profile.tree.fn[node]] ? 0 : -1))[0]?.total ?? 0);
    this.found.textContent = ticks === undefined ? '' : `${profile.share(ticks)} in or under a match`;
    this.#matches = found;
    this.redraw();
  }

  /** @param {import('../widgets/canvas.js').Surface} surface */
  #draw({ pen, width, height, fillWith }) {
    const [top, scale, byTier] = [
      this.element.scrollTop,
      width / this.zoomed.ticks,
      param('colour') === 'tier',
    ];
    const pending = [this.zoomed];
    this.#drawn = [];
    for (let outer = this.zoomed.parent; outer; outer = outer.parent)
      this.#drawn.push({ box: outer, x: 0, width });
    for (let box; (box = pending.pop());) {
      this.#drawn.push({ box, x: (box.start - this.zoomed.start) * scale, width: box.ticks * scale });
      this.#deepest = Math.max(this.#deepest, box.depth);
      // A screen further than is in view, so that there is always more to scroll to.
      if (box.depth * BOX_HEIGHT < top + 2 * height)
        pending.push(...box.children.filter((it) => it.ticks * scale >= THINNEST_BOX));
    }
    const lowest = Math.max((this.#deepest + 1) * BOX_HEIGHT, (this.zoomed.depth - 3) * BOX_HEIGHT + height);
    styled(this.#depthGauge, { height: `${Math.max(0, lowest - height)}px` });
    for (const { box, x, width: wide } of this.#drawn) {
      const [info, y] = [run.functions[box.fn], box.depth * BOX_HEIGHT - top];
      if (y < -BOX_HEIGHT || y > height) continue;
      /** @type {[number, number, number, number]} */
      const area = [x, y, wide - Math.min(1, wide / 3), BOX_HEIGHT - 1];
      const colour = !info ? '--engine' : byTier ? tierColour(box.tier) : packageColour(info.package);
      const isFaint = this.#matches ? !this.#matches[box.fn] : box.depth < this.zoomed.depth;
      fillWith(isFaint ? '--lane' : colour);
      pen.fillRect(...area);
      fillWith(isFaint ? '--faint' : '--on-colour');
      drawLabel(pen, shortName(info?.name ?? 'all'), area);
      if (box !== this.chosen) continue;
      fillWith('--text');
      pen.strokeStyle = pen.fillStyle;
      pen.strokeRect(x + 0.5, y + 0.5, area[2] - 1, area[3] - 1);
    }
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const depth = Math.floor((offsetY + this.element.scrollTop) / BOX_HEIGHT);
    return this.#drawn.find(({ box, x, width }) => box.depth === depth && offsetX >= x && offsetX < x + width)
      ?.box;
  }

  /**
   * The footer stays with the chosen box, so that the pointer can get to its links.
   * @param {PointerEvent} event
   */
  #showTip(event) {
    const box = this.#boxAt(event);
    this.tip.hidden = !box || box.fn < 0;
    if (!box || box.fn < 0) return;
    const where = h('span', 'faint', placeText(startOf(box.fn)));
    this.tip.replaceChildren(
      h('b', '', box.profile.share(box.ticks)),
      ` ${shortName(run.functions[box.fn].name)} `,
      where,
    );
    const left = Math.max(0, Math.min(event.clientX + 12, innerWidth - this.tip.offsetWidth - 8));
    styled(this.tip, { left: `${left}px`, top: `${event.clientY + 18}px` });
  }

  /** @param {Box | undefined} box */
  #choose(box) {
    if (!box || box === this.chosen) return;
    this.chosen = box;
    this.#describe();
    this.redraw();
  }

  /** @param {Box | undefined} box */
  #zoomTo(box) {
    if (box) changeParams({ zoom: box.path.join('.') });
  }

  #describe() {
    const { fn, ticks, tier, profile } = this.chosen;
    const parts =
      fn < 0
        ? [h('b', '', counted(ticks, 'tick')), h('span', 'faint', FLAME_KEYS)]
        : [
            h('b', '', profile.share(ticks)),
            functionLink(fn),
            placeLink(startOf(fn)),
            editLink(startOf(fn)) ?? '',
            h('span', 'faint', counted(ticks, 'tick')),
          ];
    this.details.replaceChildren(...parts, h('span', 'faint', tier > 0 && `mostly ${run.tiers[tier]}`));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.altKey) return;
    const box = this.chosen;
    const peers = this.#drawn.filter((it) => it.box.depth === box.depth).map((it) => it.box);
    const beside = (/** @type {number} */ step) =>
      peers.sort((a, b) => a.start - b.start)[peers.indexOf(box) + step];
    const below = box.children.find((child) => this.#drawn.some((it) => it.box === child));
    const moves = new Map(
      Object.entries({ ArrowUp: box.parent, ArrowDown: below, ArrowLeft: beside(-1), ArrowRight: beside(1) }),
    );
    if (event.key === 'Enter') this.#zoomTo(box);
    else if (event.key === 'Escape') changeParams({ zoom: '' });
    else if (moves.has(event.key)) this.#choose(moves.get(event.key));
    else return;
    event.preventDefault();
    const y = this.chosen.depth * BOX_HEIGHT;
    this.element.scrollTop = Math.max(
      y + BOX_HEIGHT - this.element.clientHeight,
      Math.min(y, this.element.scrollTop),
    );
  }
}

/** @type {Box | undefined} */
let lastFlameRoot;

export function flameView() {
  const [profile, inverted] = [chosenProfile(), param('inverted') !== ''];
  if (profile.total[0] === 0)
    return [timelinePanel(), panel('Flame graph', null, remark('Nothing was sampled here.'))];
  if (lastFlameRoot?.profile !== profile || lastFlameRoot.inverted !== inverted)
    lastFlameRoot = new Box(profile, inverted);
  const path = param('zoom').split('.').filter(Boolean).map(Number);
  const flame = new Flame(
    path.reduce((box, fn) => box.children.find((child) => child.fn === fn) ?? box, lastFlameRoot),
  );
  const tools = h(
    'span',
    'tools',
    flame.found,
    searchBox('search', 'Search', () => flame.search()),
    choice(
      'inverted',
      'Direction',
      [
        ['', 'Callers first'],
        ['1', 'Inverted'],
      ],
      { zoom: '' },
    ),
    choice('colour', 'Colour', [
      ['', 'By package'],
      ['tier', 'By tier'],
    ]),
  );
  const colours =
    param('colour') === 'tier'
      ? run.tiers.map((name, tier) => legendEntry(tierColour(tier), tier === 0 ? 'no tier' : name))
      : profile
          .by('package')
          .slice(0, 8)
          .map(({ key }) => legendEntry(packageColour(key), run.packages[key]));
  const footer = h('footer', '', flame.details, h('p', 'legend', h('span', '', colours)));
  return [timelinePanel(), panel('Flame graph', tools, flame.element, footer, flame.tip)];
}
