const http = require('http');

function sortNumbers() {
  return new Float64Array(300000).fill(1).toSorted().length + Array(300000).fill(2).sort().length;
}

function hashNumbers() {
  let hash = 0;
  for (let i = 0; i < 2e7; i++) hash = (hash * 31 + i) | 0;
  return hash;
}

let requests = 0;
const server = http.createServer((request, response) => {
  if (request.url === '/slow') {
    const label = `slow ${++requests}`;
    console.time(label);
    setTimeout(() => response.end(String(console.timeEnd(label))), 40);
    return;
  }
  performance.mark(request.url);
  const result = request.url === '/sort' ? sortNumbers() : hashNumbers();
  performance.mark('between requests');
  response.end(String(result));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

let signals = 0;
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    signals++;
    setTimeout(() => server.close(() => console.log(`signals: ${signals}`)), 300);
  });
}
// A test that fails must not leave the server running.
setTimeout(() => process.exit(1), 60000).unref();
