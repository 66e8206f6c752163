// Opens files in the Chromium on PATH. A console message, an error or a request fails the test.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export function onPath(...programs) {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = programs.flatMap((program) => folders.map((folder) => path.join(folder, program)));
  return candidates.find(existsSync) ?? assert.fail(`${programs[0]} is missing; scripts/test installs it`);
}

export function launch() {
  return chromium.launch({ executablePath: onPath('chromium'), args: ['--disable-quic'] });
}

export const panel = (page, name) => page.getByRole('region', { name, exact: true });

/** Does something that draws another view, and waits for that. */
export async function navigate(page, action) {
  const before = await page.$('main > *');
  await action();
  await page.waitForFunction((element) => !element.isConnected, before);
}

export async function withPage(browser, file, fragment, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('request', (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
  try {
    await page.goto(pathToFileURL(file) + fragment);
    await page.waitForSelector('main .panel');
    await use(page);
    assert.equal(await page.locator('#injected').count(), 0);
  } finally {
    await page.close();
    assert.deepEqual(complaints, []);
  }
}

/** The text of a file's frames in speedscope's Sandwich view, as [total, self, name]. */
export async function speedscopeRows(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 2000 } });
  await page.route(/^http/, (route) => route.abort());
  await page.goto(import.meta.resolve('speedscope/dist/release/index.html'));
  await page.setInputFiles('input[type=file]', file);
  await page.getByText('Sandwich').click();
  await page.waitForSelector('table tr td');
  const rows = await page.$$eval('tr', (all) =>
    all.map((row) => [...row.querySelectorAll('td')].map((cell) => cell.textContent)),
  );
  await page.close();
  return rows.filter((cells) => cells.length === 3);
}
