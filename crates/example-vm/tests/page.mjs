// Opens the page of the demonstration's recording in Chromium.
import assert from 'node:assert/strict';
import { launch, withPage } from '../../jitscope-cli/tests/browser/browser.mjs';

const browser = await launch();
try {
  await withPage(browser, 'page.html', '', async (page) => {
    const finding = page.locator('.findings li').first();
    assert.match(await finding.textContent(), /total = total \+ orders\[index\]\.price/);
    await finding.getByRole('link', { name: 'megamorphic load of .price (6 shapes)' }).click();
    await page.getByText('polymorphic').first().waitFor();
    await page.getByRole('link', { name: 'revenue' }).first().click();
    await page.getByText('while index < count').first().waitFor();
    assert.doesNotMatch(await page.locator('main').innerText(), /V8|JavaScript|Node/);
  });
} finally {
  await browser.close();
}
