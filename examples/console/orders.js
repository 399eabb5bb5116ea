// The shop's orders, in memory. Each member of staff can see and refund only their own.

/** @typedef {{ id: string, owner: string, item: string, cents: number, refundedCents: number, currency: string }} Order */

/** @type {Order[]} */
const orders = [
  { id: "A-1042", owner: "anna", item: "Wasserkessel, 1,5 l", cents: 4999, refundedCents: 0, currency: "EUR" },
  { id: "A-1043", owner: "anna", item: "Topfset, 5-teilig", cents: 124900, refundedCents: 0, currency: "EUR" },
  { id: "A-1044", owner: "anna", item: "Schneebesen", cents: 1450, refundedCents: 0, currency: "EUR" },
  { id: "B-2001", owner: "ben", item: "Frying pan, 28 cm", cents: 8900, refundedCents: 0, currency: "USD" },
  { id: "B-2002", owner: "ben", item: "Measuring cups", cents: 2450, refundedCents: 0, currency: "USD" },
];

/** @param {string} user */
export const ordersOf = (user) => orders.filter((order) => order.owner === user);

/**
 * @param {string} user
 * @param {unknown} id
 */
export const findOrder = (user, id) => ordersOf(user).find((order) => order.id === id);

/**
 * @param {string} user
 * @param {{ order: string, amount: number, currency: string }} request
 */
export function refund(user, { order: id, amount, currency }) {
  const order = findOrder(user, id);
  const cents = Math.round(amount * 100);
  if (!order) throw new Error(`You have no order ${id}.`);
  if (currency !== order.currency) throw new Error(`Order ${id} was paid in ${order.currency}.`);
  if (order.refundedCents + cents > order.cents) throw new Error(`That is more than is left of order ${id}.`);
  order.refundedCents += cents;
  return { refunded: amount, currency };
}
