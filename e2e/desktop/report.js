// Evaluates the test's expressions in the page. `host` is the widget's element, `root` its DOM.
(() => {
  const socket = new WebSocket(/** @type {HTMLElement} */ (document.currentScript).dataset.test ?? "");
  /** @type {string[]} */
  const errors = [];
  addEventListener("error", ({ message }) => errors.push(message));
  addEventListener("unhandledrejection", ({ reason }) => errors.push(`${reason}`));

  socket.onmessage = async ({ data }) => {
    let value;
    try {
      value = await new Function(`const { host, root } = probe.widget(0); return (${data});`)();
    } catch (error) {
      errors.push(`${data}: ${error}`);
    }
    socket.send(JSON.stringify({ value, errors: errors.splice(0) }));
  };
})();
