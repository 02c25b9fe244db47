const { mix } = require('./callee.js');

function drive(seed) {
  for (let i = 0; i < 1000; i++) seed = mix(seed + i);
  return seed;
}

let seed = 1;
for (let round = 0; round < 30000; round++) seed = drive(seed % 7);
