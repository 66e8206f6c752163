// Clicks through the page of a real recording, and checks it against the JSON report.
// tests/cli/page.rs runs it in a folder that holds the recording and the pages.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { launch, navigate, panel, withPage } from './browser.mjs';

const browser = await launch();
after(() => browser.close());

const reportWith = (...options) =>
  JSON.parse(
    execFileSync(process.env.JITSCOPE, ['report', '--json', 'recording', ...options], { maxBuffer: 1 << 30 }),
  );
const report = reportWith();
const programTicks = ({ ticks }) => ticks.total - ticks.byActivity.logging - ticks.byActivity.idle;
const share = (ticks, of = report) => `${((100 * ticks) / programTicks(of)).toFixed(1)}%`;
const named = (name, of = report) => of.functions.find((row) => row.name === name);
const site = report.ics.find((row) => row.key === 'size' && row.function === 'weigh');
const lines = readFileSync(site.script, 'utf8').split('\n');
const lineOf = (marker) => 1 + lines.findIndex((line) => line.endsWith(`// ${marker}`));

const pageTest = (name, fragment, use, file = 'page.html', options = {}) =>
  test(name, () => withPage(browser, file, fragment, use, options));
async function cells(page, name) {
  const rows = panel(page, name).locator('.rows [role=row]');
  await rows.first().waitFor();
  return rows.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
}
const follow = (page, link) => navigate(page, () => link.first().click());
const tab = (page, name) => follow(page, page.getByRole('navigation').getByRole('link', { name }));

async function assertFunctionsMatch(page, expected) {
  const rows = await cells(page, 'Functions');
  const sampled = expected.functions.filter((row) => !['(logging)', '(idle)'].includes(row.name));
  const ticks = rows.map((row) => [row[2], row[3]].map((text) => Number(text.replaceAll(',', ''))));
  assert.deepEqual(
    ticks,
    sampled.slice(0, rows.length).map((row) => [row.selfTicks, row.totalTicks]),
  );
  assert.equal(rows[0][0], share(sampled[0].selfTicks, expected));
  assert.equal(await panel(page, 'Functions').getByRole('status').textContent(), String(sampled.length));
}

pageTest('the first screen has the findings, the timeline and the tables', '#/?builtins=1', async (page) => {
  const findings = page.locator('.findings li');
  assert.deepEqual(
    await findings.locator('h3 > a').allTextContents(),
    report.findings.map((it) => it.title),
  );
  assert.deepEqual(
    await findings.locator('.cost').allTextContents(),
    report.findings.map((it) => share(it.ticks)),
  );
  // Whether the site outranks the hot lines depends on the CPU.
  const ofSite = findings.nth(report.findings.findIndex((it) => it.kind === 'ic' && it.line === site.line));
  assert.equal(await ofSite.locator('.mark.here').first().textContent(), 'size');
  assert.equal(await page.locator('.isolate canvas').count(), report.isolates.length);
  assert.ok(
    (await panel(page, 'Timeline').locator('.legend').textContent()).includes(
      `inline caches${share(report.ticks.byActivity.inlineCaches)}`,
    ),
  );
  const yours = report.packages.find((it) => it.name === '(your code)');
  const expected = [share(yours.selfTicks), share(yours.totalTicks), yours.name];
  assert.deepEqual(
    (await cells(page, 'Packages')).find((row) => row[2] === yours.name),
    expected,
  );
  const script = report.scripts.find((it) => it.script === site.script);
  assert.equal(
    (await cells(page, 'Scripts')).find((row) => row[2] === 'page.js')[0],
    share(script.selfTicks),
  );
  assert.ok(
    await page.evaluate(
      () =>
        document.documentElement.scrollWidth <= innerWidth &&
        document.documentElement.scrollHeight <= innerHeight,
    ),
  );
  assert.match(
    await page.locator('meta[http-equiv]').getAttribute('content'),
    /^default-src 'none'; script-src 'sha256-/,
  );
});

pageTest(
  'dragging narrows the profile, and the back button undoes it',
  '#/functions?builtins=1',
  async (page) => {
    await assertFunctionsMatch(page, report);
    const { x, y, width } = await page.locator('.isolate canvas').first().boundingBox();
    await page.mouse.move(x + 0.3 * width, y + 9);
    await page.mouse.down();
    await page.mouse.move(x + 0.7 * width, y + 9);
    await navigate(page, () => page.mouse.up());
    const [from, to] = /range=(\d+)-(\d+)/.exec(page.url()).slice(1).map(Number);
    const narrowed = reportWith('--from', `${from}ms`, '--to', `${1000 * to - 1}us`);
    assert.ok(narrowed.ticks.total > 0 && narrowed.ticks.total < report.ticks.total);
    await assertFunctionsMatch(page, narrowed);
    await navigate(page, () => page.goBack());
    await navigate(page, () => page.getByLabel('Show builtins apart').click());
    await assertFunctionsMatch(page, reportWith('--charge-callers'));
    await follow(page, page.locator('.isolate b a').nth(1));
    assert.ok((await panel(page, 'Timeline').textContent()).includes(`${report.isolates[1].ticks} ticks`));
  },
);

pageTest('the flame graph searches, inverts, zooms and recolours', '#/flame?builtins=1', async (page) => {
  await page.getByLabel('Search').fill('weigh page.js');
  await page.getByText(`${share(named('weigh').totalTicks)} in or under a match`).waitFor();
  await page.getByLabel('Search').fill('');
  await follow(page, page.getByRole('button', { name: 'Inverted' }));
  const hottest = report.functions.find((row) => row.name !== '(logging)');
  await navigate(page, () => page.locator('#flame').click({ position: { x: 5, y: 28 } }));
  assert.match(page.url(), /zoom=\d+/);
  assert.equal(await page.locator('.details b').textContent(), share(hottest.selfTicks));
  const picture = () => page.locator('#flame').screenshot();
  const byPackage = await picture();
  await follow(page, page.getByRole('button', { name: 'By tier' }));
  assert.notDeepEqual(await picture(), byPackage);

  await page.locator('#flame').press('ArrowDown');
  await navigate(page, () => page.keyboard.press('Enter'));
  assert.match(page.url(), /zoom=\d+\.\d+/);
  await navigate(page, () => page.keyboard.press('Escape'));
  assert.doesNotMatch(page.url(), /zoom/);
});

pageTest(
  'a function shows its relatives, versions and marked source',
  '#/functions?builtins=1&filter-function=weigh',
  async (page) => {
    const weigh = named('weigh');
    await follow(page, page.getByRole('link', { name: 'weigh', exact: true }));
    assert.deepEqual(await page.locator('.figure b').allTextContents(), [
      share(weigh.selfTicks),
      share(weigh.totalTicks),
    ]);
    assert.deepEqual((await cells(page, 'Callers'))[0].slice(0, 2), [share(weigh.totalTicks), 'work']);
    assert.match((await cells(page, 'Callees'))[0][1], /^LoadIC/);
    const tiers = (await cells(page, 'Compiled versions')).map((row) => row[1]);
    assert.ok(
      tiers[0] === 'interpreted' && tiers.some((tier) => tier.startsWith('optimized')),
      String(tiers),
    );

    const row = (line) =>
      page.locator('.listing [role=listitem]', { has: page.getByText(String(line), { exact: true }) });
    const hot = weigh.lines.find((it) => it.line === lineOf('site'));
    assert.equal(await row(hot.line).locator('.heat').textContent(), share(hot.ticks));
    assert.equal(await row(hot.line).locator('.mark.megamorphic').textContent(), 'size');
    assert.equal(await row(lineOf('deopt')).locator('.mark.deopt').textContent(), '*');
    await follow(page, row(lineOf('deopt')).locator('.chip'));
    assert.equal(await page.locator('h1').textContent(), 'deoptimised once: not a Smi');
    await follow(page, panel(page, 'Versions lost').getByRole('link', { name: 'twice' }));
    assert.equal(
      (await cells(page, 'Compiled versions')).find((it) => it[1] === 'optimized')[4],
      'not a Smi',
    );
  },
);

pageTest('a site opens to its history, its shapes and where they were built', '', async (page) => {
  await tab(page, 'Inline caches');
  assert.deepEqual((await cells(page, 'Inline caches'))[0].slice(0, 7), [
    share(site.ticks),
    'megamorphic',
    'load of .size',
    String(site.shapeCount),
    String(site.misses),
    'weigh',
    `page.js:${site.line}:${site.column}`,
  ]);
  await follow(page, page.getByRole('link', { name: 'load of .size' }));
  assert.equal(await panel(page, 'State history').locator('tbody tr').count(), site.history.length);
  const shapes = await page.$$eval('.shape', (all) =>
    all.map((card) =>
      [...card.querySelectorAll('li')].sort((a, b) => a.value - b.value).map((it) => it.textContent),
    ),
  );
  assert.deepEqual(
    shapes,
    site.shapes.map((shape) => shape.properties),
  );
  assert.match(await page.locator('.shape li.partial:first-child').textContent(), /^<\/script><img/);
  assert.match(await panel(page, 'State history').textContent(), /more shapes or keys than it can cache/);
  assert.equal(await page.locator('.shape li.moved').count(), 3 * shapes.length);
  assert.equal(await panel(page, 'Transitions').locator('.badge').count(), shapes.length);
  await follow(page, page.locator('.shape p a', { hasText: `page.js:${lineOf('built')}:` }));
  assert.match(await page.locator('.listing .target').textContent(), /\/\/ built$/);
});

pageTest('tables sort and filter, keep both in the URL, and work by keyboard', '#/deopts', async (page) => {
  assert.equal(await page.getByRole('status').textContent(), String(report.deopts.length));
  await page.getByRole('button', { name: 'Reason' }).click();
  const reasons = (await cells(page, 'Deopts')).map((row) => row[2]);
  assert.deepEqual(reasons, reasons.toSorted(new Intl.Collator('en', { numeric: true }).compare));
  await page.getByLabel('Filter').fill('twice smi');
  await page.reload();
  assert.equal(await page.locator('[aria-sort=ascending]').textContent(), 'Reason');
  assert.deepEqual(
    (await cells(page, 'Deopts')).map((row) => row[5]),
    ['twice'],
  );
  await page.getByRole('button', { name: 'Package' }).press('Tab');
  await page.keyboard.press('ArrowDown');
  await navigate(page, () => page.keyboard.press('Enter'));
  assert.match(page.url(), /#\/deopt\/\d+$/);
});

pageTest('a span of the trace leads to the profile of its time', '#/trace', async (page) => {
  assert.ok((await cells(page, 'Spans by name')).some((row) => row[3] === 'V8.DeoptimizeCode'));
  const [[, start]] = await cells(page, 'Longest spans');
  await follow(page, panel(page, 'Longest spans').getByRole('link'));
  assert.match(page.url(), /#\/flame\?range=\d+-\d+$/, start);
});

pageTest('names and source stay text', '#/functions?filter-function=injected', async (page) => {
  await follow(page, page.getByRole('link', { name: '<b id="injected">;' }));
  assert.equal(await page.locator('h1').textContent(), '<b id="injected">;');
  await follow(page, page.locator('.heading a.place'));
  await page.locator('.listing').press('Home');
  assert.equal(await page.locator('.listing code').first().textContent(), lines[0]);
  assert.match(await page.title(), /<\/title><b id="injected">/);
});

pageTest('an address that names nothing says so', '#/site/999999999', (page) =>
  page.getByText('nothing at that address').waitFor(),
);

pageTest(
  'a page without source says so, in the dark too',
  '#/site/0',
  async (page) => {
    await page.getByText('The source text was left out of this page.').waitFor();
    assert.equal(await page.locator('[id^=source-]').count(), 0);
    assert.equal(
      await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
      'rgb(18, 20, 25)',
    );
  },
  'shared.html',
  { colorScheme: 'dark' },
);

pageTest(
  'long tables and sources reach their ends with few elements, and gaps are explained',
  '',
  async (page) => {
    await page.getByText('No ticks: record with --prof.').first().waitFor();
    await page.getByText('Skipped 2 of').waitFor();
    await tab(page, 'Inline caches');
    await page.locator('.rows').press('End');
    assert.equal(await page.locator(':focus').getAttribute('aria-rowindex'), '20001');
    await follow(page, page.locator(':focus a.place'));
    assert.match(await page.locator('.listing .target').textContent(), /^199991.*object\.key/);
    assert.ok((await page.locator('main *').count()) < 2000);
    assert.match(
      await page.getByRole('alert').innerText(),
      /^The recording is incomplete: long.log is cut short/,
    );
  },
  'long.html',
);

pageTest(
  'a recording of types lists them, and shows them in the source',
  '',
  async (page) => {
    const id = (await cells(page, 'Types')).find((row) => row[1] === 'label' && row[2] === 'id');
    assert.deepEqual(id, ['2', 'label', 'id', 'mixed number ×1 | string ×1', 'shop.js:17 Edit']);
    await follow(page, page.getByRole('link', { name: 'label' }));
    const line = page.locator('.listing .target');
    assert.equal(await line.locator('.mark.mixed').textContent(), 'id');
    assert.equal(await line.locator('.chip').textContent(), 'number | string');
  },
  'types.html',
);
