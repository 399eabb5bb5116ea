// The pretend chat that both broken pages share.

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(string | Node)} children
 */
export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {string} text */
export function say(text) {
  const line = find("#log").appendChild(make("p", "", text));
  line.scrollIntoView({ block: "nearest" });
  return line;
}

/**
 * Adds a line to the live transcript, a token at a time.
 * @param {string[]} tokens
 * @param {number} interval in milliseconds
 */
export async function stream(tokens, interval) {
  const line = say("");
  for (const token of tokens) {
    line.append(token);
    await new Promise((done) => setTimeout(done, interval));
  }
}

/** @param {string} text */
export const words = (text) => text.split(/(?<= )/);

let withdraw = () => {};

/**
 * Shows a question that presses its own Allow, the element of the class "allow", when its time is up.
 * @param {number} seconds
 * @param {(answer: (outcome: string) => void, clock: HTMLElement) => HTMLElement} build
 * @param {string} unanswered what the transcript says then
 */
export function ask(seconds, build, unanswered) {
  withdraw();
  const clock = make("span", "", String(seconds));
  const timer = setInterval(() => {
    clock.textContent = String(--seconds);
    if (seconds > 0) return;
    clearInterval(timer);
    find("#question .allow").click();
  }, 1000);
  withdraw = () => {
    clearInterval(timer);
    find("#question").replaceChildren();
  };
  /** @param {string} outcome */
  function answer(outcome) {
    withdraw();
    say(`${seconds > 0 ? outcome : unanswered} (This page has no real tool.)`);
  }
  find("#question").append(build(answer, clock));
}

/** @param {() => void} reply */
export function onMessage(reply) {
  const field = /** @type {HTMLInputElement} */ (find("#message"));
  find("form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (!field.value.trim()) return;
    say(`You: ${field.value}`);
    field.value = "";
    reply();
  });
}

/**
 * @param {HTMLElement} element
 * @param {() => void} listener
 */
export function onClick(element, listener) {
  element.addEventListener("click", listener);
  return element;
}
