// The shadow root of a chat or of ask()'s dialog, and what it takes to live in someone else's page.
import { style } from "./built.js";

/** All roots share it. It has only an empty chat's rules, until the first program brings the rest. @type {CSSStyleSheet} */
let sheet;
let sheetIsWhole = false;

/**
 * @param {HTMLElement} host
 * @param {() => void} [restyled] called when the page may have shown the host
 * @returns {ShadowRoot}
 */
export function attachRoot(host, restyled) {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(style);
  }
  const root = host.attachShadow({ mode: "open" });
  const scheme = new CSSStyleSheet();
  let chosen = "";
  // A strict content security policy blocks <style>, but not this.
  root.adoptedStyleSheets = [sheet, scheme];
  for (const type of ["keydown", "keypress", "keyup"]) root.addEventListener(type, (event) => keepTyping(/** @type {KeyboardEvent} */ (event)));
  // These come from the sensor in base.css.
  for (const type of ["animationstart", "transitionend"]) {
    root.addEventListener(type, (event) => {
      const sensor = /** @type {Element} */ (event.target);
      if (!sensor.matches(".yc-status-home")) return;
      event.stopPropagation();
      const suited = schemeFor(getComputedStyle(sensor, "::before"));
      if (suited !== chosen) scheme.replaceSync(`.yc{--scheme:${(chosen = suited) || "initial"}}`);
      restyled?.();
    });
  }
  return root;
}

/** @param {string} whole the whole style sheet */
export function completeStyle(whole) {
  if (!sheetIsWhole) sheet.replaceSync(whole);
  sheetIsWhole = true;
}

/**
 * The page sees a key's target as the host element and not as a field, so its one-key shortcuts would
 * take what is typed. It still gets the keys that it would act on in a field of its own.
 * @param {KeyboardEvent} event
 */
function keepTyping(event) {
  // Windows reports AltGr as Control and Alt.
  const forPage = event.metaKey || (event.ctrlKey && !event.altKey) || /^(Escape|Tab|F\d+|Control|Meta|Alt|Shift)$/.test(event.key);
  if (!forPage && /** @type {Element} */ (event.target).matches("textarea, input")) event.stopPropagation();
}

/**
 * Gives the colour scheme that suits the page's own background or text colour, or "" if it has set neither.
 * @param {CSSStyleDeclaration} colors in the form lab(lightness a b / alpha)
 */
function schemeFor({ backgroundColor, color }) {
  for (const [given, ifLight, ifDark] of [[backgroundColor, "light", "dark"], [color, "dark", "light"]]) {
    const [lightness, , , alpha = 1] = given.slice("lab(".length).split(/[ /]+/).map(parseFloat);
    if (alpha > 0.5) return lightness > 50 ? ifLight : ifDark;
  }
  return "";
}
