// The boxes of a flame graph. A box's children are worked out when they first come into view.
import { run } from './run.js';

export class Box {
  /** @type {number[]} */
  #nodes = [];
  /** @type {number[]} */
  #weights = [];
  /** @type {Box[] | undefined} */
  #children;
  #byTier = run.tiers.map(() => 0);
  ticks = 0;
  /** The ticks of all boxes to its left. */
  start = 0;

  /**
   * @param {import('./profile.js').Profile} profile
   * @param {boolean} inverted Whether its children are its callers.
   * @param {number} fn -1 for the root.
   * @param {Box} [parent]
   */
  constructor(profile, inverted, fn = -1, parent) {
    this.profile = profile;
    this.inverted = inverted;
    this.fn = fn;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    if (!parent) this.#add(0, profile.total[0]);
  }

  /** The tier with most of its ticks. */
  get tier() {
    return this.#byTier.indexOf(Math.max(...this.#byTier));
  }

  /** @returns {number[]} The functions from the root to here. */
  get path() {
    return this.parent ? [...this.parent.path, this.fn] : [];
  }

  /** Widest first. */
  get children() {
    if (this.#children) return this.#children;
    /** @type {Map<number, Box>} */
    const groups = new Map();
    this.#forEachBelow((node, ticks) => {
      const fn = this.profile.tree.fn[node];
      let box = groups.get(fn);
      if (!box) groups.set(fn, (box = new Box(this.profile, this.inverted, fn, this)));
      box.#add(node, ticks);
    });
    this.#children = [...groups.values()].sort((a, b) => b.ticks - a.ticks || a.fn - b.fn);
    this.#children.reduce((start, box) => (box.start = start) + box.ticks, this.start);
    return this.#children;
  }

  /** @param {(node: number, ticks: number) => void} visit */
  #forEachBelow(visit) {
    const { tree, self, total } = this.profile;
    if (this.inverted && !this.parent) {
      for (let node = 1; node < tree.size; node++) if (self[node] > 0) visit(node, self[node]);
    } else if (this.inverted) {
      this.#nodes.forEach((node, i) => tree.parent[node] !== 0 && visit(tree.parent[node], this.#weights[i]));
    } else {
      for (const node of this.#nodes) {
        for (let child = tree.firstChild[node]; child !== 0; child = tree.nextSibling[child]) {
          if (total[child] > 0) visit(child, total[child]);
        }
      }
    }
  }

  /**
   * @param {number} node
   * @param {number} ticks
   */
  #add(node, ticks) {
    this.#nodes.push(node);
    this.#weights.push(ticks);
    this.#byTier[this.profile.tree.tier[node]] += ticks;
    this.ticks += ticks;
  }
}
