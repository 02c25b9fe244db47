// Drives page.html, made from the sample log, and compares it with the command line's cli.json.
const assert = require('assert/strict');
const fs = require('fs');
const { pathToFileURL } = require('url');
const { visit } = require('./browser.js');

const cli = JSON.parse(fs.readFileSync('cli.json', 'utf8'));

async function column(page, name) {
  const index = (await page.locator('#table th').allTextContents()).indexOf(name);
  return page.locator(`#table td:nth-child(${index + 1})`).allTextContents();
}

async function assertTable(page, rows) {
  const names = await column(page, 'name');
  assert.deepEqual(names.toSorted(), rows.map((row) => row.name).sort());
  for (const key of ['self_ticks', 'own_ticks', 'total_ticks', 'self_pct', 'own_pct', 'total_pct']) {
    assert.deepEqual((await column(page, key)).map(Number), names.map((name) => rows.find((row) => row.name === name)[key]), key);
  }
}

async function drive(page) {
  const frame = (name) => page.locator('.frame').getByText(name, { exact: true });
  const widthOf = async (name) => Math.round((100 * (await frame(name).boundingBox()).width) / (await frame('all').boundingBox()).width);
  const textOf = (selector) => page.locator(selector).textContent();
  assert.match(await textOf('#facts'), /100 ticks/);
  assert.deepEqual(await page.locator('.mark').allTextContents(), ['load', 'draw']);
  await assertTable(page, cli.whole);

  assert.equal(await widthOf('render'), 32);
  await frame('render').click();
  assert.deepEqual([await widthOf('render'), await frame('parse').count()], [100, 0]);
  assert.match(await textOf('#frame-text'), /^render · 32 ticks \(32.0%\) · self 20 · optimized/);
  await page.click('#reset');
  assert.equal(await widthOf('parse'), 50);
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.press('#flame', key);
  assert.equal(await widthOf('parse'), 100);
  await page.press('#flame', 'Escape');

  await page.fill('#search', 'REND');
  assert.match(await textOf('#matches'), /^32.0%/);
  assert.deepEqual(await page.locator('.frame:not(.dimmed)').allTextContents(), ['render']);
  await page.fill('#search', '');

  const descending = cli.whole.map((row) => row.total_ticks).sort((a, b) => b - a);
  for (const expected of [descending, descending.toReversed()]) {
    await page.getByRole('button', { name: 'total_ticks' }).click();
    assert.deepEqual((await column(page, 'total_ticks')).map(Number), expected);
  }
  const [download] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
  assert.equal(fs.readFileSync(await download.path(), 'utf8'), `\ufeff${cli.csv}`);

  for (const { name, self_ticks } of cli.whole) {
    await page.locator('#table').getByRole('button', { name, exact: true }).click();
    assert.equal(await textOf('#detail h2'), name);
    const detail = await textOf('#detail');
    assert(detail.includes(`self ${self_ticks}.0% (${self_ticks} ticks)`), detail);
    assert.equal(detail.includes(cli.source), name === 'parse');
    await page.keyboard.press('Escape');
  }
  assert.equal(await page.locator('img').count(), 0);

  await page.selectOption('#segment', { label: 'draw' });
  assert.match(await textOf('#facts'), /50 ticks.* in draw/);
  assert.deepEqual([await widthOf('render'), await frame('parse').count()], [64, 0]);
  await assertTable(page, cli.draw);
  await page.getByRole('button', { name: 'Inline caches' }).click();
  assert.match(await textOf('#table'), /--log-ic|--segment/);
}

const url = pathToFileURL('page.html').href;
visit(url, drive).then((requests) => {
  assert.deepEqual(requests, [url]);
  console.log('"done"');
});
