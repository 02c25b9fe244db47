const { customers, orders } = require('./orders.js');

const customersById = new Map(customers.map((customer) => [customer.id, customer]));

function regionOf(id) {
  const customer = customersById.get(id);
  return customer.region;
}

function revenue(orders, minimum) {
  let sum = 0;
  for (const order of orders) {
    if (order.cents >= minimum) sum += order.cents * order.count;
  }
  return sum;
}

const byRegion = new Map();
for (const order of orders) {
  const region = regionOf(order.customer);
  if (!byRegion.has(region)) byRegion.set(region, []);
  byRegion.get(region).push({ cents: order.cents, count: order.count });
}

for (const [region, orders] of byRegion) {
  let total = 0;
  for (let minimum = 0; minimum < 1000; minimum++) total += revenue(orders, minimum);
  console.log(region, total);
}
