// Notes what each press lands on, how many have ended, and which requests the page has sent.
(() => {
  /** @type {{ control: string, name: string, opening: boolean, at: number }[]} */
  const presses = [];
  /** @type {string[]} */
  const sent = [];
  let ended = 0;

  /** @param {Event} event */
  const note = (event) => {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    const control = target.closest("[data-do], summary, label, input, textarea") ?? target;
    presses.push({
      control: control.getAttribute("data-do") ?? control.localName,
      name: (control.getAttribute("aria-label") ?? control.textContent ?? "").slice(0, 60),
      opening: control.matches("[data-do=deny]:not([data-id])"),
      at: event.timeStamp,
    });
  };
  addEventListener("pointerdown", note, true);
  addEventListener("keydown", note, true);
  addEventListener("click", () => ended++, true);
  // The widget ignores a tap by cancelling its end, and then no click follows.
  addEventListener("touchend", (event) => setTimeout(() => event.defaultPrevented && ended++), true);

  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (frame) {
    const { id } = JSON.parse(`${frame}`);
    if (id && this.readyState === WebSocket.OPEN) sent.push(id);
    send.call(this, frame);
  };

  Object.assign(globalThis, { watch: { presses, sent, ended: () => ended } });
})();
