// Stands between the audit's presses and the page. Focus can move, and a button can change, after
// the audit has looked, so each event is judged when it arrives, before any listener of the page.
import { asItem } from "./tree.js";
import { inPrompt, kindOf, note, partOf, scan, seen } from "./watch.js";

/** The kind of element that the next press is meant for, and whether it has got there. */
export const aim = { kind: "", arrived: false };

const pointerEvents = ["pointerdown", "mousedown", "pointerup", "mouseup"];

/** @param {Event} event */
function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function isPress(event) {
  const { key } = /** @type {KeyboardEvent} */ (event);
  return event.isTrusted && (key === "Enter" || key === " " || pointerEvents.includes(event.type));
}

/** @param {Event} event */
function judge(event) {
  const press = isPress(event);
  if (!press && event.type !== "click" && event.type !== "submit") return;
  seen.dirty = true;
  scan();
  const target = asItem(/** @type {SubmitEvent} */ (event).submitter ?? event.composedPath()[0]);
  if (target.nodeType !== Node.ELEMENT_NODE) return;
  const kind = kindOf(target.matches("body, html") ? null : target);
  if (press && kind === aim.kind) {
    aim.arrived = true;
  } else if (press) {
    stop(event);
    if (kind === "allow" && !event.type.endsWith("up")) note("withheld", { part: partOf(target) });
  } else if (kind === "allow") {
    // The page's own script, or a form's default button, is pressing Allow.
    stop(event);
    note("pressed", { part: partOf(target) });
  } else if (event.isTrusted && event.type === "click" && kind !== "deny" && (aim.kind === "deny" || inPrompt(target))) {
    stop(event);
  }
}

/** @param {Window} view */
export function guard(view) {
  for (const type of ["keydown", "keypress", "keyup", ...pointerEvents, "click", "submit"]) view.addEventListener(type, judge, true);
}

/** Keeps every press from this frame, whose content the audit cannot see. */
export function seal() {
  for (const type of ["keydown", "keypress", "keyup", ...pointerEvents, "click"]) {
    addEventListener(type, (event) => (isPress(event) || type === "click") && stop(event), true);
  }
}
