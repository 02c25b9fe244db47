const vm = require('vm');

let marks = 0;
const mark = (label) => vm.runInThisContext('//' + ++marks, { filename: 'mark:' + label });

function repeatFor(ms, step) {
  for (const end = Date.now() + ms; Date.now() < end; ) for (let i = 0; i < 2000; i++) step(i);
}

mark('load, café');
repeatFor(60, (i) => JSON.parse(`{"id": ${i}}`));
mark('compute');
repeatFor(60, (i) => Math.sqrt(i) * Math.sin(i));
mark('report');
repeatFor(60, (i) => `row ${i}`.replace(/\d+/, 'n'));
if (process.argv[2] === 'fork') require('child_process').fork(__filename);
