// Opens each page or SVG, and every table of a page.
const assert = require('assert/strict');
const { pathToFileURL } = require('url');
const { visit } = require('./browser.js');

async function main() {
  for (const file of process.argv.slice(2)) {
    await visit(pathToFileURL(file).href, async (page) => {
      assert.equal(await page.locator('parsererror, img').count(), 0);
      for (const tab of await page.locator('#tabs button').all()) {
        await tab.click();
        assert.doesNotMatch(await page.innerText('body'), /\bNaN\b|\[object /);
      }
    });
  }
  console.log('"done"');
}
main();
