// The program behind demo.log.gz: three marked phases, a megamorphic load and a deopt loop.
// It keeps out of native code, which has no names on another machine.
'use strict';

const vm = require('vm');

let marks = 0;
const mark = (label) => vm.runInThisContext(`//${++marks}`, { filename: `mark:${label}` });

const SKUS = Array.from({ length: 8000 }, (_, index) => 7 * index);

function findProduct(sku) {
  for (let i = 0; i < SKUS.length; i++) if (SKUS[i] === sku) return i;
  return -1;
}

function loadOrder(id) {
  const order = { id, product: findProduct(7 * (id % 8000)), cents: id % 5000 };
  if (id < 12) Object.defineProperty(order, `note${id}`, { value: true });
  return order;
}

// The orders come in more than four shapes, so this load is megamorphic.
function revenue(orders) {
  let sum = 0;
  for (let i = 0; i < orders.length; i++) sum += orders[i].cents;
  return sum;
}

// Each new shape of `rule` fails the check in the code that was optimized for those before.
function discount(rule, cents) {
  let price = cents;
  for (let i = 0; i < 500; i++) price = (price * 31 + i) % 10007;
  return price - rule.off;
}

function priceAll(orders) {
  const rules = [{ off: 1 }, { a: 0, off: 2 }, { b: 0, off: 3 }, { c: 0, off: 4 }];
  for (const rule of rules) orders.map((order) => order.cents).map(discount.bind(null, rule));
  for (let round = 0; round < 300; round++) revenue(orders);
}

function checksum(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 33 + text.charCodeAt(i)) | 0;
  return hash;
}

const LETTER = 'Thank you for your order. It will be with you soon. '.repeat(40);

function renderInvoice(order) {
  return checksum(LETTER) + order.id;
}

mark('load');
const orders = Array.from({ length: 200000 }, (_, id) => loadOrder(id));
mark('price');
priceAll(orders);
mark('render');
orders.forEach(renderInvoice);
