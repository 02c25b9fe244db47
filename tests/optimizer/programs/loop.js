// A deopt loop: `run` loses its code to each new shape.
function run(o) {
  let sum = 0;
  for (let i = 0; i < 100; i++) sum += o.x;
  return sum;
}

const { prepare, optimize } = require('./natives.js');
for (const shape of [{ x: 1 }, { a: 1, x: 1 }, { b: 1, x: 1 }, { c: 1, x: 1 }]) {
  prepare(run);
  run(shape);
  run(shape);
  optimize(run);
  run(shape);
}
