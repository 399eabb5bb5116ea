/** The earlier messages, which come with the page. @type {{ user: boolean, text: string }[]} */
export const earlier = JSON.parse(document.getElementById("earlier")?.textContent ?? "[]");

/**
 * The question that a chat with no approvals of its own shows for a call.
 * @param {object} input
 * @returns {HTMLElement}
 */
export function question(input) {
  const box = document.createElement("div");
  for (const [tag, textContent] of [["pre", JSON.stringify(input)], ["button", "Deny"], ["button", "Allow"]]) {
    box.append(Object.assign(document.createElement(tag), { textContent }));
  }
  return box;
}
