// Made-up orders, as they might come from JSON: each has a different mix of optional fields.
const OPTIONAL = ['coupon', 'gift', 'note', 'referrer'];

exports.customers = Array.from({ length: 5000 }, (_, i) => ({ id: `c${i}`, region: `region ${i % 5}` }));

exports.orders = Array.from({ length: 200000 }, (_, i) => {
  const order = {};
  OPTIONAL.forEach((field, bit) => {
    if ((i >> bit) & 1) order[field] = true;
  });
  return Object.assign(order, { customer: `c${(i * 7) % 5000}`, cents: 100 + (i % 900), count: 1 + (i % 3) });
});
