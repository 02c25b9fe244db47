// A fixed amount of parsing, in which `checksum` takes about a fifth of the time. argv[2] scales its work.
const acorn = require('acorn');

const text = require('fs').readFileSync(require.resolve('acorn'), 'utf8');

function checksum(passes) {
  let sum = 0;
  for (let pass = 0; pass < passes; pass++) for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return sum;
}

function countNodes(node) {
  let count = 1;
  for (const key in node) if (node[key] && typeof node[key] === 'object') count += countNodes(node[key]);
  return count;
}

for (let round = 0; round < 70; round++) {
  countNodes(acorn.parse(text, { ecmaVersion: 2020 }));
  checksum(16 * Number(process.argv[2]));
}
