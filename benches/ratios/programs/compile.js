// Type-checks and emits a large JavaScript file, again and again for at least argv[3] seconds.
const ts = require('typescript');

const file = require.resolve(`typescript/lib/${process.argv[2]}`);
const end = Date.now() + 1000 * Number(process.argv[3] ?? 0);
// The compiler emits nothing for files inside node_modules.
require('fs').copyFileSync(file, 'input.js');
do {
  const program = ts.createProgram(['input.js'], { allowJs: true, checkJs: true, outDir: 'out', target: ts.ScriptTarget.ES5, types: [] });
  ts.getPreEmitDiagnostics(program);
  program.emit(undefined, () => {});
} while (Date.now() < end);
