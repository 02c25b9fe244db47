// A real workload that every Node can run: acorn parses itself.
const acorn = require('acorn');
const fs = require('fs');

const source = fs.readFileSync(require.resolve('acorn'), 'utf8');
for (let round = 0; round < 25; round++) {
  JSON.stringify(acorn.parse(source, { ecmaVersion: 2020 }));
}
