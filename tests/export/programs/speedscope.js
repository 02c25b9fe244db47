// Loads a file into speedscope and prints the self microseconds by name, from speedscope's own export.
const fs = require('fs');
const { pathToFileURL } = require('url');
const { visit } = require('./browser.js');

visit(pathToFileURL(require.resolve('speedscope/dist/release/index.html')).href, async (page) => {
  await page.setInputFiles('#file', process.argv[2]);
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export').click()]);
  const { shared, profiles } = JSON.parse(fs.readFileSync(await download.path(), 'utf8'));
  const [self, stack] = [{}, []];
  let last = 0;
  for (const { type, frame, at } of profiles[0].events) {
    if (stack.length && at > last) self[stack.at(-1)] = (self[stack.at(-1)] ?? 0) + at - last;
    if (type === 'O') stack.push(shared.frames[frame].name);
    else stack.pop();
    last = at;
  }
  console.log(JSON.stringify(self));
});
