// Writes the bug report, and gets it to the clipboard without moving focus or the selection.
import { dialogOpened } from "./observe.js";
import { find, inherit, query, scenario, write } from "./page.js";
import { details, seconds } from "./timeline.js";

/** @typedef {import("./link.js").Entry} Entry */

// An issue on GitHub holds 65,536 characters, so a long run's report keeps its end.
const timelineCharacters = 40_000;
const messageCharacters = 15_000;

// A user agent names the browsers that it is built on as well, so the first match counts.
/** @type {[string, RegExp][]} */
const browsers = [
  ["Edge", /Edg\w*\/(\d+)/], ["Opera", /OPR\/(\d+)/], ["Samsung Internet", /SamsungBrowser\/(\d+)/],
  ["Firefox", /(?:Firefox|FxiOS)\/(\d+)/], ["Chrome", /(?:Chrome|CriOS)\/(\d+)/], ["Safari or WebKit", /Version\/([\d.]+)/],
];
// Browsers freeze the system's version in a user agent, so none is given.
/** @type {[string, RegExp][]} */
const systems = [
  ["Android", /Android/], ["iOS", /iPhone|iPad/], ["Windows", /Windows/], ["ChromeOS", /CrOS/], ["macOS or iPadOS", /Macintosh/], ["Linux", /Linux/],
];

/**
 * @param {[string, RegExp][]} known
 * @param {string} device
 */
function identify(known, device) {
  const [name, pattern] = known.find(([, pattern]) => pattern.test(device)) ?? [];
  return pattern ? `${name} ${device.match(pattern)?.[1] ?? ""}`.trim() : "unknown";
}

const oneLine = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim();

/**
 * Makes a code span, inside which no text can become a link, an image, a mention or markup.
 * @param {string} text
 */
function code(text) {
  let ticks = "`";
  while (text.includes(ticks)) ticks += "`";
  const space = ticks === "`" ? "" : " ";
  return ticks + space + oneLine(text) + space + ticks;
}

/**
 * Lists each transition with what the status said from then until the next.
 * @param {Entry[]} entries
 */
function transitions(entries) {
  /** @type {{ transition?: Entry, said: Entry[] }[]} */
  const steps = [];
  for (const entry of entries) {
    const last = steps.at(-1);
    // A transition fires once focus has settled, and on a slow machine its sentence may come first.
    if (entry.kind === "state" && entry.text === dialogOpened) steps.push({ said: [] });
    else if (entry.focus && last && !last.transition) last.transition = entry;
    else if (entry.focus) steps.push({ transition: entry, said: [] });
    else if (entry.kind === "speech" && entry.detail?.startsWith("status")) last?.said.push(entry);
  }
  if (steps.length === 0) return ["None yet."];
  return steps.flatMap(({ transition, said }, i) => {
    const number = `${i + 1}. `;
    const items = said.map((entry) => `${entry.detail}: ${code(entry.text)} at ${seconds(entry)} s`);
    if (transition?.focus) items.unshift(`focus: ${code(transition.focus)}`);
    const title = transition ? `${code(`${transition.text} (${transition.detail})`)} at ${seconds(transition)} s` : "The dialog opened, and no transition has fired";
    return [number + title, ...items.map((item) => `${" ".repeat(number.length)}- ${item}`)];
  });
}

/**
 * Counts the texts to leave out, from the start, for the rest to fit in a number of characters.
 * @param {string[]} texts
 * @param {number} room
 */
const excess = (texts, room) => texts.findLastIndex((text) => (room -= text.length + 1) < 0) + 1;

/**
 * Gives each message with its line breaks, in a fence that it cannot close.
 * @param {Entry[]} sent
 */
function messages(sent) {
  const blocks = sent.map((entry, i) => {
    const text = entry.message ?? "";
    let fence = "```";
    while (text.includes(fence)) fence += "`";
    return [`Message ${i + 1}, at ${seconds(entry)} s:`, "", `${fence}text`, text, fence, ""].join("\n");
  });
  const left = Math.min(excess(blocks, messageCharacters), blocks.length - 1);
  return left < 0 ? ["None yet.", ""] : [...(left > 0 ? [`The first ${left} messages are left out.`, ""] : []), ...blocks.slice(left)];
}

/**
 * Every line begins with a time, so none can close the fence.
 * @param {Entry[]} entries
 */
function timeline(entries) {
  const lines = entries.map((entry) => `${seconds(entry).padStart(8)} ${entry.kind.padEnd(6)} ${oneLine(`${entry.text} ${details(entry)}`)}`);
  const left = excess(lines, timelineCharacters);
  return [...(left > 0 ? [`The first ${left} entries are left out.`, ""] : []), "```text", ...lines.slice(left), "```"];
}

/**
 * @param {import("./timeline.js").Timeline} kept
 * @param {string} device The user agent of the window that shows the chat.
 * @param {string} assistive
 */
function markdown({ entries, messages: sent }, device, assistive) {
  const setup = new URLSearchParams(query);
  return [
    "# yourcall lab report", "",
    "- Failed transition: ", "- Expected: ", "- Happened: ", "",
    "## Setup", "",
    `- Browser: ${identify(browsers, device)}`,
    `- OS: ${identify(systems, device)}`,
    `- Assistive technology: ${oneLine(assistive) || "not given"}`,
    `- Scenario: ${code(scenario)}`,
    `- Jitter: ${setup.get("jitter")}`,
    `- Seed: ${setup.get("seed")}`,
    `- Speed: ${setup.get("speed") ?? 1}`,
    `- Reproduce: <${location.origin}/lab?${query}>`,
    `- User agent: ${code(device || "unknown")}`, "",
    "## Messages", "", ...messages(sent),
    "## Transitions", "", ...transitions(entries), "",
    "## Timeline", "", ...timeline(entries), "",
  ].join("\n");
}

/**
 * A page on plain http has no clipboard API, but may still answer a copy command of its own.
 * @param {string} text
 */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text).then(() => true, () => false);
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let copied = false;
  // With nothing selected, WebKit sends copy only to a page that has cancelled beforecopy.
  addEventListener("beforecopy", (event) => event.preventDefault(), options);
  addEventListener("copy", (event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
    copied = !!event.clipboardData;
  }, options);
  const accepted = document.execCommand("copy");
  listening.abort();
  return accepted && copied;
}

/**
 * Changes a text area from its first difference on, and keeps the reader's place. Each key that is
 * pressed in the report adds to it, those that select and copy it too.
 * @param {HTMLTextAreaElement} area
 * @param {string} text
 */
function rewrite(area, text) {
  const { value, selectionStart, selectionEnd, selectionDirection, scrollTop, scrollLeft } = area;
  if (value === text) return;
  let same = 0;
  while (value[same] === text[same]) same++;
  area.setRangeText(text.slice(same), same, value.length);
  const selectedToEnd = selectionStart < selectionEnd && selectionEnd === value.length;
  if (document.activeElement === area) area.setSelectionRange(selectionStart, selectedToEnd ? text.length : selectionEnd, selectionDirection);
  area.scrollTo(scrollLeft, scrollTop);
}

/**
 * @param {import("./timeline.js").Timeline} kept
 * @param {import("./link.js").Link} link
 */
export function listenToReport(kept, link) {
  const assistive = find("#assistive", HTMLInputElement);
  const preview = find("#preview", HTMLDetailsElement);
  const report = find("#report", HTMLTextAreaElement);
  assistive.value = inherit("assistive", () => assistive.value);
  const current = () => markdown(kept, link.status.device ?? "", assistive.value);
  const refresh = () => preview.open && rewrite(report, current());
  preview.addEventListener("toggle", refresh);
  kept.addEventListener("change", refresh);
  assistive.addEventListener("input", refresh);
  find("#copy", HTMLElement).addEventListener("click", async () => {
    const copied = await copy(current());
    preview.open ||= !copied;
    write(find("#copy-note", HTMLElement), copied ? `Copied at ${new Date().toLocaleTimeString()}.` : "This browser would not copy. Select the report below instead.");
  });
}
