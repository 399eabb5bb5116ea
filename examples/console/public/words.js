// The page's own words. The chat brings its own, and follows the page's lang.
const english = {
  orders: "Orders",
  order: "Order",
  item: "Item",
  total: "Total",
  status: "Status",
  paid: "Paid",
  refunded: "refunded",
  note: "Note to the customer",
  signOut: "Sign out",
  draftNote: "Draft a note for order {order}",
  suggestions: ["What is in order ORDER?", "Refund order ORDER", "Draft a note for order ORDER"],
};

/** @type {typeof english} */
const german = {
  orders: "Bestellungen",
  order: "Bestellung",
  item: "Artikel",
  total: "Summe",
  status: "Status",
  paid: "Bezahlt",
  refunded: "erstattet",
  note: "Notiz an die Kundschaft",
  signOut: "Abmelden",
  draftNote: "Notiz zu Bestellung {order} entwerfen",
  suggestions: ["Was enthält Bestellung ORDER?", "Erstatte Bestellung ORDER", "Entwirf eine Notiz zu Bestellung ORDER"],
};

export const language = document.documentElement.lang;
export const words = language === "de" ? german : english;
