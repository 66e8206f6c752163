// Prints how soon a page is usable, and how long the frames take while its longest lists scroll.
//   node benchmarks/page.mjs PAGE
import { launch, withPage } from '../crates/jitscope-cli/tests/browser/browser.mjs';

const browser = await launch();
const file = process.argv[2];
const opening = [];
for (let round = 0; round < 6; round++) {
  await withPage(browser, file, '', async (page) => {
    opening.push(await page.evaluate('new Promise(requestAnimationFrame).then(() => performance.now())'));
  });
}
// The first also starts the browser's own processes.
console.log(`usable after ${opening.slice(1).sort((a, b) => a - b)[2].toFixed(0)} ms`);

const SCROLL = `(async () => {
  const list = document.querySelector('.listing') ?? [...document.querySelectorAll('.rows')].pop();
  const frames = [];
  for (let last = await new Promise(requestAnimationFrame); frames.length < 120; ) {
    list.scrollTop += 200;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return [Math.round(list.scrollHeight / list.querySelector('.content > *').offsetHeight), frames.sort((a, b) => a - b)[113]];
})()`;
await withPage(browser, file, '#/sites?all=1', async (page) => {
  for (const view of ['table', 'source']) {
    if ((await page.locator('.rows').count()) === 0) return;
    if (view === 'source') {
      await page.locator('a.place').first().click();
      await page.waitForSelector('.listing .target');
    }
    const [rows, frame] = await page.evaluate(SCROLL);
    console.log(`${view} of ${rows} rows: 95% of frames within ${frame.toFixed(0)} ms`);
  }
});
await browser.close();
