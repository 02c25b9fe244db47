import { performance } from 'node:perf_hooks';
import { isMainThread, Worker } from 'node:worker_threads';

function total(item) {
  return item.price * 2;
}

if (isMainThread) {
  console.log(performance.mark('warm').name, performance.mark.name, process.argv.slice(2), process.execArgv);
  // Called indirectly, so that it is optimized on its own; the pause lets the compiler finish.
  for (let round = 0; round < 20; round++) {
    Array.from({ length: 20000 }, (_, price) => ({ price })).map(total, null);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  console.timeStamp('stamp');
  console.log(total({ name: 'another shape', price: 0.5 }));
  new Worker(new URL(import.meta.url), { execArgv: process.execArgv }).on('message', console.log);
  process.exitCode = 7;
} else {
  performance.mark('in worker');
  (await import('node:worker_threads')).parentPort.postMessage(process.execArgv);
}
