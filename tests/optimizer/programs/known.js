// Each part has a known outcome. The tests count on the line numbers.
const { prepare, optimize, never } = require('./natives.js');
const namesake = require('./namesake.js');

function fourTimes(o) {
  return o.x;
}
for (const shape of [{ x: 1 }, { a: 1, x: 1 }, { b: 1, x: 1 }, { c: 1, x: 1 }]) {
  prepare(fourTimes);
  fourTimes(shape);
  fourTimes(shape);
  optimize(fourTimes);
  fourTimes(shape);
}

function inner(x) {
  return x + 1;
}
function middle(x) {
  return inner(x) + 1;
}
function outer(x) {
  return middle(x) + 1;
}
[inner, middle, outer].forEach(prepare);
outer(1);
outer(2);
optimize(outer);
outer(3);
outer('text');

function twin(x) {
  return x + 1;
}
namesake.twin(1);
never(twin);
twin(1);

function load(o) {
  return o.value;
}
prepare(load);
for (let i = 0; i < 60; i++) load({ ['key' + (i % 12)]: 1, value: i });
