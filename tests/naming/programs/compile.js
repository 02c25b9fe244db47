// A real workload: TypeScript compiles a large file.
const fs = require('fs');
const ts = require('typescript');

const source = fs.readFileSync(require.resolve('acorn'), 'utf8');
for (let round = 0; round < 3; round++) {
  ts.transpileModule(source, { compilerOptions: { target: 'es5' } });
}
