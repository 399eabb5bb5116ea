// The console's page: a table of orders, the order that is open, and the chat beside them.
import { language, words } from "./words.js";

/** @typedef {import("../orders.js").Order} Order */

const find = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const chat = /** @type {import("yourcall").YourcallChat} */ (find("yourcall-chat"));
const note = /** @type {HTMLTextAreaElement} */ (find("#note"));
/** @type {Order[]} */
let orders = [];
/** The note that has been typed for each order. @type {Map<string, string>} */
const notes = new Map();

const openOrder = () => orders.find((order) => location.pathname === `/orders/${order.id}`);

/** @param {Order} order */
function row(order) {
  const money = (/** @type {number} */ cents) => (cents / 100).toLocaleString(language, { style: "currency", currency: order.currency });
  const link = Object.assign(document.createElement("a"), { href: `/orders/${order.id}`, textContent: order.id });
  const status = Object.assign(document.createElement("span"), order.refundedCents
    ? { className: "badge refunded", textContent: `${money(order.refundedCents)} ${words.refunded}` }
    : { className: "badge", textContent: words.paid });
  const tr = document.createElement("tr");
  for (const content of [link, order.item, money(order.cents), status]) tr.insertCell().append(content);
  return tr;
}

function showOpenOrder() {
  const order = openOrder();
  for (const link of find("tbody").querySelectorAll("a")) link.ariaCurrent = link.textContent === order?.id ? "page" : null;
  find("#order").hidden = !order;
  find("#order h2").textContent = `${words.order} ${order?.id}`;
  note.value = notes.get(location.pathname) ?? "";
  chat.context = order ? { order: order.id } : null;
  chat.suggestions = words.suggestions.map((text) => text.replace("ORDER", (order ?? orders[0]).id));
}

/** @param {string} url */
function go(url) {
  history.pushState(null, "", url);
  showOpenOrder();
}

async function loadOrders() {
  const response = await fetch("/api/orders");
  if (!response.ok) return location.reload(); // signed out in another tab
  orders = await response.json();
  find("tbody").replaceChildren(...orders.map(row));
  showOpenOrder();
}

for (const element of document.querySelectorAll("[data-word]")) {
  element.textContent = String(words[/** @type {keyof typeof words} */ (element.getAttribute("data-word"))]);
}
addEventListener("popstate", showOpenOrder);
note.addEventListener("input", () => notes.set(location.pathname, note.value));
find("tbody").addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(event.target.href);
});

chat.addEventListener("yourcall-result", ({ detail }) => detail.name === "refund_order" && loadOrders());
chat.addEventListener("yourcall-link", (event) => {
  event.preventDefault();
  go(event.detail.url);
});

await loadOrders();
find("#who").textContent = (await (await fetch("/whoami")).json()).name;

await customElements.whenDefined("yourcall-chat");
await chat.registerTool({
  name: "draft_note",
  description: "Opens an order in the page, and writes a note to its customer there.",
  inputSchema: { type: "object", properties: { order: { type: "string" }, text: { type: "string" } }, required: ["order", "text"] },
  effect: "changes",
  sentence: words.draftNote,
  target: "order",
  prose: ["text"],
  execute({ order, text }) {
    if (!orders.some(({ id }) => id === order)) throw new Error(`You have no order ${order}.`);
    notes.set(`/orders/${order}`, text);
    go(`/orders/${order}`);
    return "The note is in the page. It has not been sent.";
  },
});
