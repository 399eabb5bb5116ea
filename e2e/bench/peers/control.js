// The control: no library, no Markdown and no batching.
import { earlier, question } from "./earlier.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
main.innerHTML = `<div class="scroller"><div id="log" class="plain"></div></div><input id="composer" aria-label="Message">`;
const log = /** @type {HTMLElement} */ (document.getElementById("log"));
const composer = /** @type {HTMLInputElement} */ (document.getElementById("composer"));

/**
 * @param {string} text
 * @returns {Text}
 */
const add = (text) => log.appendChild(document.createElement("p")).appendChild(new Text(text));
for (const { text } of earlier) add(text);

composer.addEventListener("keydown", async ({ key }) => {
  if (key !== "Enter") return;
  const body = add(composer.value).data;
  composer.value = "";
  const response = await fetch("/stream/plain", { method: "POST", body });
  const reply = add("");
  let rest = "";
  for await (const chunk of /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream())) {
    const events = (rest + chunk).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const { text, input } = JSON.parse(event.slice("data:".length));
      if (input) log.append(question(input));
      else reply.appendData(text);
    }
  }
});
