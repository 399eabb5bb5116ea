// Keeps the chat's id in the page's address, so that Back, Forward and a bookmark lead to that chat.
const chat = /** @type {HTMLElement} */ (document.querySelector("yourcall-chat"));

addEventListener("yourcall-conversation", (event) => {
  const url = new URL(location.href);
  const before = url.searchParams.get("conversation");
  url.searchParams.set("conversation", event.detail.id);
  if (!before) history.replaceState(null, "", url);
  else if (before !== event.detail.id) history.pushState(null, "", url);
});

addEventListener("popstate", () => {
  const id = new URL(location.href).searchParams.get("conversation");
  if (id) chat.setAttribute("conversation", id);
});
