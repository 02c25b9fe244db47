// Parses and serializes for argv[2] seconds: deep recursion, regular expressions and native code.
const acorn = require('acorn');
const zlib = require('zlib');

const text = require('fs').readFileSync(require.resolve('acorn'), 'utf8');
for (const end = Date.now() + 1000 * Number(process.argv[2]); Date.now() < end; ) {
  const json = JSON.stringify(acorn.parse(text, { ecmaVersion: 2020 }));
  zlib.gzipSync(json.slice(0, 50000).replace(/"\w+":/g, (key) => key.toUpperCase()));
}
