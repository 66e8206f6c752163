// `--approximate`: once a site's types have stopped changing, most of its objects pass uncounted.
'use strict';

const Counts = Int32Array;
const { imul } = Math;

/** How many objects a site must count in a row with no new type. */
const STABLE_AFTER = 10_000;
/** The gaps vary, so that they cannot keep step with a cycle of types. They are 32 to 95 objects long. */
const [SHORTEST_GAP, GAP_BITS] = [32, 6];
const GOLDEN_RATIO = 0x9e3779b1;

/** The sites of one script. */
class Thinning {
  /**
   * @param {number} sites
   * @param {(site: number) => void} onThinned Is called before a site first lets an object pass.
   */
  constructor(sites, onThinned) {
    /** How many more objects each site lets pass. */
    this.gaps = new Counts(sites);
    this.streaks = new Counts(sites);
    this.wasThinned = new Counts(sites);
    this.onThinned = onThinned;
  }

  /** @param {number} site */
  afterCounting(site) {
    const streak = ++this.streaks[site];
    if (streak >= 0 && streak < STABLE_AFTER) return void (this.gaps[site] = 0);
    if (this.wasThinned[site] === 0) this.onThinned(site);
    this.wasThinned[site] = 1;
    this.gaps[site] = SHORTEST_GAP + (imul(streak, GOLDEN_RATIO) >>> (32 - GAP_BITS));
  }

  /** @param {number} site */
  afterNewType(site) {
    this.streaks[site] = 0;
  }
}

module.exports = { Thinning };
