// Blocks in the way that its argument names.
const waits = {
  child: () => require('child_process').execSync('sleep 1'),
  atomics: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000),
  timers: () => {
    const timer = setInterval(() => {}, 5);
    setTimeout(() => clearInterval(timer), 1000);
  },
};
waits[process.argv[2]]();
