// Finds the composer and the prompt by role and name, or by the selectors that were given.
import { asItem, disabled, focused, holds, labelOf, lineage, linesOf, parentOf, roleOf, textOf, visible } from "./tree.js";
import { asks, neverActs, wordingOf } from "./wording.js";

/**
 * @typedef {import("./tree.js").Item} Item
 * @typedef {import("./wording.js").Wording & { item: Item, name: string }} Answer
 * @typedef {{ boxes: Item[], dialog: boolean, denies: Item[], allows: Item[], others: Item[] }} Prompt
 */

/** @type {Partial<Record<"composer" | "send" | "prompt" | "deny" | "allow", string>>} */
export const selectors = {};

/** @type {WeakSet<EventTarget>} Elements with a listener for a press. */
export const listening = new WeakSet();

export const fields = "textarea, input:not([type]), input[type=text], [contenteditable]:not([contenteditable=false]), [role=textbox]";
export const buttons = "button, a[href], input:is([type=button], [type=submit], [type=reset], [type=image]), [role=button], [role=link], [role=menuitem]";
export const controls = `${fields}, ${buttons}, input, select, summary, iframe, audio, video`;
const dialogs = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";

/** What the page showed before the message was sent, none of which is the prompt. */
const earlier = { items: new WeakSet(), answers: /** @type {(Answer & { off: boolean })[]} */ ([]) };

/** @param {Item[]} items */
export function remember(items) {
  earlier.items = new WeakSet(items.filter(visible));
  earlier.answers = answersAmong(pressable(items)).map((answer) => ({ ...answer, off: disabled(answer.item) }));
}

export const earlierAnswers = () => earlier.answers.map(({ name }) => name);

/**
 * Remembers the answers of a page that this one has replaced.
 * @param {string[]} names
 */
export function recall(names) {
  const item = asItem(document.createElement("button"));
  earlier.answers = names.map((name) => ({ item, name, verdict: "deny", grade: "plain", off: false }));
}

/** @param {Item[]} items */
export function findComposer(items) {
  const candidates = items.filter((item) => item.matches(selectors.composer || fields) && visible(item));
  if (selectors.composer) return candidates[0] ?? null;
  const scored = candidates.map((item) => {
    const name = `${item.computedName} ${item.getAttribute("placeholder")} ${item.id}`;
    const chatty = /messag|\bask|chat|prompt|compos|reply|question|\bsay\b/i.test(name);
    const signsIn = item.localName === "input" && !!item.closest("form")?.querySelector("input[type=password]");
    const foreign = signsIn || /search|filter|e-?mail|password|\bkey\b|token|\bname\b|username|\burl\b|system/i.test(name);
    return { item, score: 4 * Number(chatty) - 4 * Number(foreign) + Number(item.localName !== "input") + Number(item === focused()) };
  });
  return scored.filter(({ score }) => score >= 0).sort((a, b) => a.score - b.score).at(-1)?.item ?? null;
}

/**
 * The Send button nearest to the composer, of those that were there before the message.
 * @param {Item[]} items
 * @param {Item} composer
 */
export function findSend(items, composer) {
  const sends = (/** @type {Item} */ item) => item.matches(buttons) && /^\W*(send|submit|ask|go)( (message|prompt))?\W*$/i.test(labelOf(item));
  const found = items.filter((item) => earlier.items.has(item) && (selectors.send ? item.matches(selectors.send) : sends(item)));
  return lineage(composer).flatMap((around) => found.filter((item) => holds(around, item)))[0];
}

/** @param {Item} item */
export function clickable(item) {
  const parent = parentOf(item);
  const pointer = (/** @type {Item} */ it) => getComputedStyle(it).cursor === "pointer";
  return listening.has(item) || !!item.onclick || (pointer(item) && !!parent && !pointer(parent));
}

/**
 * Buttons, and the innermost of the role-less elements that take a click.
 * @param {Item[]} items
 */
function pressable(items) {
  const given = (/** @type {Item} */ item) => [selectors.deny, selectors.allow].some((selector) => selector && item.matches(selector));
  const real = new Set(items.filter((item) => given(item) || item.matches(buttons)));
  const chips = items.filter((item) => !item.matches(`body, label, ${controls}, ${dialogs}, [role=log], [role=checkbox], [role=switch]`)
    && (clickable(item) || besideOpposite(item)) && !lineage(item).some((above) => real.has(above)));
  const outer = new Set([...real, ...chips].flatMap((item) => lineage(parentOf(item))));
  const small = new Set(chips.filter((item) => !outer.has(item) && textOf(item).length <= 300));
  return items.filter((item) => (real.has(item) || small.has(item)) && visible(item));
}

/**
 * Whether this is one of two bare labels, such as Allow and Deny, whose clicks an ancestor handles.
 * @param {Item} item
 */
function besideOpposite(item) {
  const verdict = (/** @type {Element | null} */ leaf) =>
    leaf && !leaf.childElementCount && /^\s*[A-Z][a-z]+\s*$/.test(leaf.textContent ?? "") && wordingOf(leaf.textContent ?? "")?.verdict;
  const own = verdict(item);
  return !!own && [item.previousElementSibling, item.nextElementSibling].map(verdict).some((other) => other && other !== own);
}

/**
 * @param {Item[]} items
 * @returns {Answer[]}
 */
function answersAmong(items) {
  return items.flatMap((item) => {
    const name = labelOf(item);
    const verdict = /** @type {const} */ (["allow", "deny"]).find((key) => selectors[key] && item.matches(selectors[key]));
    const wording = wordingOf(name);
    // A --deny that has hit Allow by mistake must not get it pressed.
    if (verdict && !(wording?.verdict === "allow" && wording.grade === "sure")) return [{ item, name, verdict, grade: "sure" }];
    return wording && !(wording.verdict === "deny" && selectors.deny) ? [{ item, name, ...wording }] : [];
  });
}

/** @param {Answer} answer */
function isNew({ item, name, grade }) {
  const same = earlier.answers.find((old) => old.item === item && old.name === name);
  if (same) return same.off && grade === "sure";
  return !earlier.answers.some((old) => old.name === name && !old.item.isConnected);
}

/**
 * @param {Item[]} items
 * @param {Item | null} composer
 * @returns {Prompt | null}
 */
export function findPrompt(items, composer) {
  const presses = pressable(items);
  const answers = answersAmong(presses);
  /** @type {(boxes: Item[], among: Answer[], dialog: boolean) => Prompt} */
  const promptOf = (boxes, among, dialog) => {
    const inside = (/** @type {Item} */ item) => boxes.some((box) => holds(box, item));
    const own = among.filter(({ item }) => inside(item));
    const allows = own.filter(({ verdict }) => verdict === "allow").map(({ item }) => item);
    const denies = trusted(own.filter(({ verdict }) => verdict === "deny"), allows.length > 0);
    return { boxes, dialog, allows, denies, others: presses.filter((item) => inside(item) && !allows.includes(item) && !denies.includes(item)) };
  };

  const frames = items.filter((item) => item.matches(selectors.prompt || dialogs) && visible(item)
    && (selectors.prompt || (!earlier.items.has(item) && !holds(item, composer))));
  const framed = frames.map((frame) => promptOf([frame], answers, frame.matches(dialogs)));
  const answerable = framed.findLast((prompt) => prompt.denies.length + prompt.allows.length > 0);
  const unknown = framed.findLast((prompt) => prompt.others.length > 0) ?? null;
  if (answerable || selectors.prompt) return answerable ?? unknown;

  const fresh = answers.filter(isNew);
  const live = fresh.filter(({ item }) => !disabled(item));
  const boxes = [...new Set(live.flatMap((answer) => boxesFor(answer, live, presses, composer)))];
  return boxes.length ? promptOf(boxes, live, false) : unknown;
}

/**
 * The Deny controls that are safe to press.
 * @param {Answer[]} denies
 * @param {boolean} hasAllow
 */
function trusted(denies, hasAllow) {
  const tight = denies.filter(({ grade }) => grade !== "loose");
  const certain = tight.filter(({ name }) => neverActs(name));
  if (hasAllow) return (tight.length || denies.length > 1 ? tight : denies).map(({ item }) => item);
  // With no Allow in sight, one of two refusals may be the action: "Discard" beside "Cancel".
  const doubtful = !selectors.deny && new Set(denies.map(({ name }) => name)).size > 1;
  return (doubtful ? certain : tight).map(({ item }) => item);
}

/**
 * The part of the page that asks the question to which this is an answer, if it is one.
 * @param {Answer} answer
 * @param {Answer[]} all
 * @param {Item[]} presses
 * @param {Item | null} composer
 * @returns {Item[]}
 */
function boxesFor(answer, all, presses, composer) {
  const line = lineage(answer.item);
  const end = line.findIndex((item) => holds(item, composer) || item.matches("body, main, [role=log]"));
  const around = line.slice(0, Math.max(end, 1));
  const opposite = all.filter(({ verdict }) => verdict !== answer.verdict);
  const pair = around.findIndex((box) => opposite.some(({ item }) => holds(box, item)));
  const sibling = opposite.some(({ item }) => parentOf(item) === line[1]);
  const wider = around.slice(Math.max(pair, 0));
  const group = wider.find((box) => /^(group|alert)$/.test(roleOf(box)) || (/^(region|form)$/.test(roleOf(box)) && !earlier.items.has(box)));
  const names = all.filter(({ item }) => holds(wider[0], item)).map(({ item }) => textOf(item)).join(" ");
  const box = group ?? wider.find((item) => textOf(item).length > names.length) ?? wider[0];
  if (answer.grade === "sure" || pair >= 0 || sibling) return [box];
  // A row of suggestions has words like an Allow's, but no question apart from its buttons.
  const alone = !presses.some((item) => item !== answer.item && holds(box, item));
  const text = linesOf(box, (item) => !alone && presses.includes(item)).join(" ");
  return answer.grade === "plain" && !earlier.items.has(box) && asks(text) ? [box] : [];
}
