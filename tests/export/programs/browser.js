// Opens a file in headless Chromium, and fails on any console error or request over the network.
const assert = require('assert');
const { execFileSync } = require('child_process');
const { chromium } = require('playwright-core');

/** Returns the URLs that were requested. */
exports.visit = async function visit(url, act) {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-quic', '--enable-unsafe-swiftshader'] });
  try {
    const page = await browser.newPage({ viewport: { width: 1366, height: 900 }, offline: true });
    const [errors, requests] = [[], []];
    page.setDefaultTimeout(120000);
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('pageerror', (error) => errors.push(String(error)));
    page.on('dialog', (dialog) => errors.push(dialog.message()) && dialog.dismiss());
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(url);
    await act(page);
    assert.deepEqual(errors, []);
    assert.deepEqual(requests.filter((request) => !/^(file|data|blob):/.test(request)), []);
    return requests;
  } finally {
    await browser.close();
  }
};
