function mix(x) {
  const y = x + 1.5;
  const z = Math.sqrt(Math.sqrt(Math.sqrt(y) / 1.1) / 1.2) / 1.3 + y / 3.3;
  return z;
}

module.exports = { mix };
