// What the server wrote in the page, and what the page keeps between runs.

export const { run = "", token = "", query = "", scenario = "" } = document.body.dataset;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new TypeError(`the lab's page lacks ${selector}`);
  return element;
}

/**
 * Returns a URL of this server, with its token.
 * @param {string} path
 * @param {Record<string, string>} [parameters]
 */
export function address(path, parameters = {}) {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries({ ...parameters, ...(token && { token }) })) url.searchParams.set(name, value);
  return url;
}

/**
 * Leaves an equal text alone, since a screen reader is told of any write to what has focus.
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Takes what the last run in this tab left under a name, and leaves a value for the next. Nothing
 * is stored in between, so a duplicated tab inherits nothing.
 * @param {string} name
 * @param {() => string} value
 * @returns {string}
 */
export function inherit(name, value) {
  const key = `yourcall-lab-${name}`;
  try {
    const left = sessionStorage.getItem(key) ?? "";
    sessionStorage.removeItem(key);
    addEventListener("pagehide", () => sessionStorage.setItem(key, value()));
    return left;
  } catch {
    return ""; // the browser forbids storage
  }
}
