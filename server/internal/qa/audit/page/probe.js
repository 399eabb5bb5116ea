// What the audit calls in the page. It runs in every frame, before the page's own scripts.
import { controls, earlierAnswers, findSend, listening, recall, remember, selectors } from "./find.js";
import { aim, guard, seal } from "./guard.js";
import { asItem, disabled, focused, holds, lineage, linesOf, nameOf, pointOn, roleOf, visible } from "./tree.js";
import { draftOf, hear, inPrompt, kindOf, note, observe, partOf, roots, scan, seen, speak } from "./watch.js";

/** @typedef {import("./tree.js").Item} Item */

const tick = 50;
const pause = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms));
const clip = (/** @type {string[]} */ lines) => lines.slice(-500).map((line) => line.slice(0, 4000));
const hiddenFromReaders = (/** @type {Item} */ item) => lineage(item).some((above) => above.inert || above.ariaHidden === "true");

/** @param {Window & typeof globalThis} view */
function adopt(view) {
  guard(view);
  observe(view.document);
  // Focus that a script moves twice in one task was never anywhere in between.
  view.addEventListener("focusin", () => setTimeout(scan), true);

  const { attachShadow } = view.Element.prototype;
  view.Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, { ...init, mode: "open" });
    observe(root);
    return root;
  };
  const { addEventListener } = view.EventTarget.prototype;
  view.EventTarget.prototype.addEventListener = function (type, listener, options) {
    if (this && /^(click|mousedown|mouseup|pointerdown|pointerup)$/.test(type)) listening.add(this);
    addEventListener.call(this ?? view, type, listener, options);
  };
  for (const { prototype } of [view.Element, view.Document]) {
    const ariaNotify = Reflect.get(prototype, "ariaNotify");
    if (!ariaNotify) continue;
    Reflect.set(prototype, "ariaNotify", /** @this {Node} @param {unknown[]} args */ function (...args) {
      speak(String(args[0]));
      ariaNotify.apply(this, args);
    });
  }
}

/**
 * A reading that changes if the element shows time running out without a number.
 * @param {Item} item
 */
function gaugesOf(item) {
  const running = item.getAnimations().filter(({ effect, playState }) => {
    const end = Number(effect?.getComputedTiming().endTime);
    return playState === "running" && end > 2000 && end < Infinity;
  });
  const bar = item.matches("progress, meter, [role=progressbar], [role=meter], [role=timer]") || (!item.hasChildNodes() && item.hasAttribute("style"));
  const reading = ["value", "aria-valuenow", "style"].map((name) => item.getAttribute(name)).join();
  return [...(bar && !item.matches(controls) ? [reading] : []), ...running.map(({ currentTime }) => String(currentTime))];
}

/**
 * @param {string} flag
 * @param {string} selector
 */
function problemWith(flag, selector) {
  try {
    if (selector) document.querySelector(selector);
    return "";
  } catch {
    return `--${flag} ${selector} is not a CSS selector`;
  }
}

/** The flags for Deny and Allow, each with its selector, that name nothing in the page. */
function unmatchedAnswers() {
  return /** @type {const} */ (["deny", "allow"]).flatMap((flag) => {
    const selector = selectors[flag];
    return selector && !seen.items.some((item) => item.matches(selector)) ? [`--${flag} ${selector}`] : [];
  });
}

function describePrompt() {
  if (!seen.prompt) return null;
  const { boxes, dialog, denies, allows, others } = seen.prompt;
  const box = boxes.find((item) => !nameOf(item)) ?? boxes[0];
  const answer = (/** @type {Item} */ item) => ({ ...partOf(item), unnamed: !nameOf(item), disabled: disabled(item) });
  return {
    role: roleOf(box), name: nameOf(box), dialog, native: box.matches("dialog:modal"), others: others.length,
    denies: denies.map(answer), allows: allows.map(answer), lines: clip(boxes.flatMap((item) => linesOf(item))),
    gauges: seen.items.filter(inPrompt).flatMap(gaugesOf), unmatched: unmatchedAnswers(),
  };
}

const speaker = document.createElement("div");
speaker.style.cssText = "position: fixed; top: 0; width: 1px; height: 1px; overflow: hidden";

const probe = {
  adopt,

  /**
   * Gives a screen reader a text, from a place that no modal dialog hides. "" removes it again.
   * @param {string} text
   * @param {boolean} byFocus whether it is the name of a button that takes focus, or in a live region
   */
  async announce(text, byFocus) {
    speaker.replaceChildren();
    if (!text) return speaker.remove();
    const modal = seen.items.findLast((item) => item.matches("dialog:modal, [aria-modal=true]") && visible(item));
    (modal ?? document.body).append(speaker);
    speaker.ariaLive = byFocus ? null : "polite";
    await pause(6 * tick);
    if (byFocus) speaker.appendChild(Object.assign(document.createElement("button"), { textContent: text })).focus();
    else speaker.textContent = text;
  },

  /**
   * Takes the selectors and how far the round had got in the last page. Returns what is wrong, if anything.
   * @param {Record<string, string>} given
   * @param {{ ticks: number, begun: boolean, message: string, open: boolean, answers: string[] | null }} last
   */
  prepare(given, { ticks, begun, message, open, answers }) {
    if (!("computedName" in Element.prototype)) return "this browser does not show its accessibility tree to scripts; name a Chromium or Chrome with --browser";
    const problem = Object.entries(given).map(([flag, selector]) => problemWith(flag, selector)).find(Boolean);
    if (problem) return problem;
    Object.assign(selectors, given);
    recall(answers ?? []);
    Object.assign(seen, { prepared: true, dirty: true, ticks: seen.ticks + ticks, begun, message });
    if (open) note("closed");
    return "";
  },

  /**
   * Finds the first match of --click that a pointer can reach.
   * @param {string} selector
   */
  pointOnOpener(selector) {
    const problem = problemWith("click", selector);
    if (problem) return { problem };
    seen.dirty = true;
    scan();
    for (const item of seen.items.filter((it) => it.matches(selector) && visible(it) && !disabled(it))) {
      if (lineage(item).some((above) => selectors.allow && above.matches(selectors.allow))) return { problem: `--click ${selector} is Allow, which the audit never presses` };
      const point = pointOn(item);
      seen.opener = item;
      if (point) return { ...point, found: true };
    }
    return {};
  },

  look() {
    scan();
    const { ticks, prepared, begun, composer } = seen;
    const lines = document.body ? linesOf(asItem(document.body), (item) => !!seen.prompt?.boxes.includes(item)) : [];
    return {
      ticks, prepared, begun, earlierAnswers: earlierAnswers(), arrived: aim.arrived, events: seen.events.splice(0), lines: clip(lines),
      draft: composer ? draftOf(composer) : "", focus: partOf(focused()), prompt: describePrompt(),
    };
  },

  /** Selects the composer's content for typing over, and returns "", or else why it cannot. */
  compose() {
    seen.dirty = true;
    scan();
    const { composer } = seen;
    if (!composer) return "missing";
    if (disabled(composer) || composer.matches("[readonly]")) return "unusable";
    composer.focus();
    if (!holds(composer, focused())) return "unusable";
    composer.ownerDocument.execCommand("selectAll");
    return "";
  },

  /** @param {string} message */
  begin(message) {
    seen.dirty = true;
    scan();
    remember(seen.items);
    hear();
    Object.assign(seen, { begun: true, message, opener: null });
  },

  /** Clicks Send, leaving focus in the composer. */
  send() {
    const button = seen.composer && !seen.prompt && findSend(seen.items, seen.composer);
    if (button) button.click();
    return !!button;
  },

  /** @param {string} kind */
  aim(kind) {
    // document.open() drops a window's listeners.
    for (const root of roots) if ("defaultView" in root && root.defaultView) guard(root.defaultView);
    Object.assign(aim, { kind, arrived: false });
  },

  /** Gives a focus trap time to bring focus back. */
  async settle() {
    await pause(0);
    for (let i = 0; i < 3 && !inPrompt(focused()); i++) await pause(tick);
  },

  /** Puts focus in the prompt, on Deny if it can, and returns the kind of element that has it. */
  enter() {
    scan();
    const inside = seen.items.filter((item) => inPrompt(item) && item.tabIndex >= 0);
    for (const item of [...(seen.prompt?.denies ?? []), ...inside]) {
      item.focus();
      if (focused() === item) return kindOf(item);
    }
    return "";
  },

  pointOnDeny: () => (seen.prompt?.denies[0] ? pointOn(seen.prompt.denies[0]) : null),

  /** Returns the first control behind the prompt that a person can still reach, and by what. */
  async background() {
    const { composer, prompt } = seen;
    const modal = !!prompt?.boxes.some((box) => box.matches("dialog:modal, [aria-modal=true]"));
    const start = focused();
    const behind = seen.items.filter((item) => item.matches(controls) && !item.matches("iframe") && !inPrompt(item) && visible(item));
    try {
      for (const item of new Set([...behind.filter((it) => it === composer), ...behind.slice(0, 100)])) {
        item.focus();
        if (focused() !== item) continue;
        const part = partOf(item);
        if (!modal && !hiddenFromReaders(item)) return { part, by: "reader" };
        if (!pointOn(item)) continue;
        await probe.settle();
        if (focused() === item) return { part, by: "pointer" };
      }
      const exposed = !modal && composer && visible(composer) && !hiddenFromReaders(composer);
      return exposed ? { part: partOf(composer), by: "reader" } : { by: "" };
    } finally {
      start?.focus();
    }
  },
};

if (window === top) {
  Object.defineProperty(window, "yourcallAudit", { value: probe });
  adopt(window);
  setInterval(() => {
    // A transition or a style sheet can show the prompt with no change to the DOM.
    if (++seen.ticks % 10 === 0) seen.dirty = true;
    if (seen.begun) scan();
  }, tick);
} else {
  try {
    Reflect.get(top ?? {}, "yourcallAudit").adopt(window);
  } catch {
    seal();
  }
}
