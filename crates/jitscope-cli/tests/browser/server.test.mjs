// Checks the page of a server's recording against the JSON report. tests/cli/stalls.rs runs it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { launch, panel, withPage } from './browser.mjs';

const browser = await launch();
after(() => browser.close());

const report = JSON.parse(
  execFileSync(process.env.JITSCOPE, ['report', '--json', 'recording'], { maxBuffer: 1 << 30 }),
);
async function column(page, name, index) {
  const rows = panel(page, name).locator('.rows [role=row]');
  await rows.first().waitFor();
  return rows.evaluateAll((all, at) => all.map((row) => row.children[at].textContent), index);
}
const open = (page, name) => page.getByRole('navigation').getByRole('link', { name }).click();

test('a mark on the timeline leads to its stall, and each tab has the figures of the JSON', () =>
  withPage(browser, 'page.html', '', async (page) => {
    await page.getByRole('link', { name: /^Stall of .*POST \/sign-in/ }).click();
    assert.match(await panel(page, 'Stall').textContent(), /scryptSync.*This line took/s);
    assert.match(await panel(page, 'Stack').textContent(), /signIn/);

    await open(page, 'Stalls');
    assert.deepEqual(
      await column(page, 'Stalls', 3),
      report.stalls.map((it) => it.request ?? ''),
    );
    assert.deepEqual(
      await column(page, 'Routes', 0),
      report.routes.map((it) => it.route),
    );

    await open(page, 'Start-up');
    assert.equal((await column(page, 'Packages', 2))[0], report.modulePackages[0].name);
    assert.equal(
      await panel(page, 'Modules').getByRole('status').textContent(),
      String(report.modules.length),
    );

    await open(page, 'CPU');
    await panel(page, 'CPU time').waitFor();
    assert.equal(await panel(page, 'CPU time').locator('tbody tr').count(), report.cpu.kinds.length);
  }));

test('a page without sources has no path of a request', () =>
  withPage(browser, 'shared.html', '#/stalls', async (page) => {
    assert.ok((await column(page, 'Stalls', 3)).includes('POST request'));
    for (const name of await column(page, 'Routes', 0)) assert.match(name, /^(GET|POST) route \d$/);
  }));
