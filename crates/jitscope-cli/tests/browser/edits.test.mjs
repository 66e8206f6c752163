// The way from a finding to the edit, and the controls, in Chromium and in Firefox. Puppeteer drives
// both, since Playwright needs its own build of Firefox.
// tests/cli/page.rs runs it on a recording of programs/edits.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { onPath } from './browser.mjs';

const BROWSERS = [
  {
    browser: 'chrome',
    executablePath: onPath('chromium'),
    args: ['--disable-quic', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  },
  { browser: 'firefox', executablePath: onPath('firefox-esr', 'firefox') },
];

const report = JSON.parse(
  execFileSync(process.env.JITSCOPE, ['report', '--json', 'recording'], { maxBuffer: 1 << 30 }),
);
const [clone, format] = ['clone', 'format'].map((name) => report.findings.find((it) => it.function === name));

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
const hash = (page) => page.evaluate(() => location.hash);
const itemOf = (finding) => `.findings li:nth-child(${1 + report.findings.indexOf(finding)})`;
const listed = async (page) => {
  const titles = await texts(page, '.findings h3 > a');
  return [clone, format].filter((it) => titles.includes(it.title));
};

/** Does something that draws another view, and waits for that. */
async function navigate(page, action) {
  await page.$eval('main > *', (element) => element.classList.add('old'));
  await action();
  await page.waitForFunction(() => !document.querySelector('.old'));
}
const click = (page, selector, options) => navigate(page, () => page.click(selector, options));
const go = (page, to) => navigate(page, () => page.evaluate((to) => (location.hash = to), to));
const back = (page) => navigate(page, () => page.evaluate(() => history.back()));
async function typeOver(page, selector, text) {
  await page.click(selector, { count: 3 });
  await page.keyboard.type(text);
}

/** Waits until the marked word can be seen: nothing covers it, and no edge cuts it off. */
function assertInView(page, word) {
  const isInView = (word) => {
    const mark = [...document.querySelectorAll('.excerpt .mark, .target .mark')].find(
      (it) => it.textContent === word,
    );
    const { left, right, top, bottom } = mark?.getBoundingClientRect() ?? {};
    return (
      mark &&
      [left + 2, right - 2].every((x) => mark.contains(document.elementFromPoint(x, (top + bottom) / 2)))
    );
  };
  return page.waitForFunction(isInView, {}, word);
}

/** Two times within the program's second phase, which lies between the ends of its spans. */
let secondPhase;

const STEPS = {
  async 'a finding shows its line, its fix and a link to the editor'(page) {
    for (const [finding, word, folder] of [
      [clone, 'structuredClone', 'first'],
      [format, 'toLocaleString', 'second'],
    ]) {
      const [item, place] = [itemOf(finding), `${finding.line}:${finding.column}`];
      await assertInView(page, word);
      assert.deepEqual(await texts(page, `${item} :is(.where .place, .fix)`), [
        `${folder}/index.js:${place}`,
        `Fix ${finding.fix}`,
      ]);
      assert.equal(
        await page.$eval(`${item} .edit`, (it) => it.href),
        `vscode://file${encodeURI(finding.script)}:${place}`,
      );
      // The first link is to the function, which opens at its hottest line.
      await click(page, `${item} .where ${finding === clone ? 'a' : '.place'}`);
      await assertInView(page, word);
      await back(page);
    }
  },

  async 'the bar divides the run as the JSON does, and narrows the findings'(page) {
    const causes = report.causes.filter((it) => !['logging', 'idle'].includes(it.diagnosis));
    const bar = await page.$$eval('.causes a', (all) => all.map((it) => Number(it.style.flexGrow)));
    assert.deepEqual(
      bar,
      causes.map((it) => it.ticks),
    );
    await click(
      page,
      `.causes a:nth-child(${1 + causes.findIndex((it) => it.diagnosis === clone.diagnosis)})`,
    );
    assert.deepEqual(await listed(page), [clone]);
  },

  async 'each of six spans that overlap is drawn'(page) {
    await go(page, '#/trace');
    assert.equal(await page.$eval('.thread canvas', (it) => it.ariaLabel), '6 spans on 6 levels');
    const cells = '[aria-label="Longest spans"] [data-row] .number';
    await page.waitForSelector(cells);
    const times = (await texts(page, cells)).map((it) => parseFloat(it) * (it.endsWith('ms') ? 1 : 1000));
    const [end, start] = [times[0] + times[1], times[2] + times[3]];
    secondPhase = [0.3, 0.8].map((part) => String(50 * Math.round((start + part * (end - start)) / 50)));
  },

  async 'a typed range takes both ends, narrows the findings, and survives a click on a tab'(page) {
    const [from, to] = secondPhase;
    await typeOver(page, '#range-from', from);
    await page.keyboard.press('Tab');
    await page.keyboard.type(to);
    await navigate(page, () => page.keyboard.press('Enter'));
    const [first, last] = (await hash(page)).replace('#/?range=', '').split('-');
    // The page rounds outwards, to a thousandth of the run.
    assert.ok(
      from - first < 50 && first <= Number(from) && last - to < 50 && last >= Number(to),
      await hash(page),
    );
    assert.deepEqual(await listed(page), [format]);

    await typeOver(page, '#range-from', '100');
    await click(page, '#tab-functions', { delay: 50 });
    assert.equal(await hash(page), `#/functions?range=100-${last}`);
  },

  async 'the whole run keeps the filter and sort, and going back the scroll and focus'(page) {
    await go(page, `#/functions?builtins=1&range=${secondPhase.join('-')}`);
    await page.type('#param-filter-function', 'e');
    await page.click('[role=columnheader]:nth-child(6) button');
    await click(page, '[aria-label=Timeline] .tools a');
    assert.equal(await hash(page), '#/functions?builtins=1&filter-function=e&sort-function=Where');

    const link = '.table [data-row="22"] a';
    await page.$eval('.table .rows', (rows) => (rows.scrollTop = 480));
    await page.waitForSelector(link);
    await click(page, link);
    await back(page);
    await page.waitForFunction((link) => document.activeElement.matches(link), {}, link);
    assert.equal(await page.$eval('.table .rows', (rows) => rows.scrollTop), 480);
  },

  async 'the pointer can reach the links of a box in the flame graph'(page) {
    await go(page, '#/flame');
    await page.waitForFunction(() => document.querySelector('#flame').width > 1000);
    await click(page, '#flame', { offset: { x: 5, y: 28 } });
    const link = await page.$('.details a');
    const [href, { x, y }] = [await link.evaluate((it) => it.hash), await link.boundingBox()];
    await page.mouse.move(x + 4, y + 8, { steps: 6 });
    await navigate(page, () => page.mouse.click(x + 4, y + 8));
    assert.equal(await hash(page), href);
  },

  async 'no view is wider than a tablet or a phone'(page) {
    const [first, ...others] = await page.$$eval('nav a', (all) => all.map((it) => it.hash));
    for (const width of [1024, 390]) {
      await page.setViewport({ width, height: 900 });
      for (const view of width > 390 ? ['#/flame', first] : [...others, '#/site/0', first]) {
        await go(page, view);
        const wide = await page.$$eval(
          'html, .panel',
          (all) => all.filter((it) => it.scrollWidth > it.clientWidth).length,
        );
        assert.equal(wide, 0, `${view} at ${width}`);
      }
      await assertInView(page, 'structuredClone');
    }
  },

  async 'a page of a part of the run says so, and has only the spans of that part'(page) {
    await page.goto(`${pathToFileURL('part.html')}#/trace`);
    await page.waitForSelector('main .panel');
    assert.deepEqual(await texts(page, '[role=note], [aria-label="Longest spans"] .remark'), [
      'This shows only what happened up to 1ms.',
      'The trace has no spans.',
    ]);
  },
};

for (const options of BROWSERS) {
  test(options.browser, async (suite) => {
    const browser = await puppeteer.launch({
      ...options,
      defaultViewport: { width: 1280, height: 720 },
      timeout: 120_000,
    });
    suite.after(() => browser.close());
    const [page, complaints] = [await browser.newPage(), []];
    // Firefox sends no focus events to a tab that is not in front.
    await page.bringToFront();
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.stack));
    await page.goto(`${pathToFileURL('page.html')}#/deopts`);
    await page.waitForSelector('main .panel');
    for (const [title, step] of Object.entries(STEPS)) {
      if ((await hash(page)) !== '#/') await go(page, '#/');
      await suite.test(title, () => step(page));
    }
    assert.deepEqual(complaints, []);
  });
}
