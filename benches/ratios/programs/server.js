// Serves argv[2] requests of its own on loopback, with a mark each: argv[3] is `same`, `distinct` or `none`.
const http = require('http');
const vm = require('vm');

const [requests, labels] = [Number(process.argv[2]), process.argv[3]];
let [sent, served] = [0, 0];
const server = http.createServer((request, response) => {
  served++;
  const label = labels === 'distinct' ? `job ${served}` : request.url;
  if (labels !== 'none') vm.runInThisContext(`//${served}`, { filename: `mark:${label}` });
  response.end(JSON.stringify(Array.from({ length: 40 }, (_, id) => ({ id, path: request.url }))));
});
server.listen(0, '127.0.0.1', () => {
  const agent = new http.Agent({ keepAlive: true });
  const next = () => {
    if (sent === requests) return served === requests && process.exit();
    const path = `/route/${sent++ % 7}`;
    http.get({ host: '127.0.0.1', port: server.address().port, path, agent }, (response) => response.resume().on('end', next));
  };
  for (let client = 0; client < 8; client++) next();
});
