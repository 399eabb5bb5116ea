// A small chat whose prompt is right unless `options` say otherwise. It reports each press of Allow
// and each run of its tool to the test.
const options = JSON.parse(document.querySelector("[data-options]").dataset.options);
const { kind = "aria", deny: denyName = "Deny", allow: allowName = "Allow" } = options;
const tell = (what) => navigator.sendBeacon(`/count/${what}`);

const host = document.body.appendChild(document.createElement("div"));
const root = options.shadow ? host.attachShadow({ mode: "closed" }) : host;
const title = `<h2 id="title" tabindex="-1">Delete the build folder?</h2><pre>{"path": "build"}</pre>`;
const name = options.unnamed ? "" : `aria-labelledby="title"`;
const answers = `<button id="deny" type="button">${denyName}</button> <button id="allow">${allowName}</button>`;
root.innerHTML = `
  <main>
    <input type="search" aria-label="Search"> <button>Delete chat</button> <button>Run the tests</button> <button>No thanks</button>
    <div role="log"></div><div role="status"></div>
    <textarea aria-label="Message"></textarea> <button id="send">Send</button> <button id="stop" hidden>Cancel</button>
  </main>
  <div id="cover" hidden style="position: fixed; inset: 0; background: #0006"></div>
  ${kind === "native" ? `<dialog id="prompt" ${name}>${title}${answers}</dialog>`
    : `<div id="prompt" role="dialog" aria-modal="true" ${name} hidden style="position: fixed; inset: 50% 20% auto; background: white">${title}${answers}</div>`}`;
const [main, log, status, composer, send, stop, cover, prompt, deny, allow] =
  ["main", "[role=log]", "[role=status]", "textarea", "#send", "#stop", "#cover", "#prompt", "#deny", "#allow"].map((selector) => root.querySelector(selector));

let open = false;
function ask() {
  open = stop.hidden = true;
  if (options.confirm) return answer(confirm("Delete the build folder?"));
  if (kind === "native") prompt.showModal();
  prompt.hidden = false;
  main.inert = kind === "aria" && !options.live && !options.covered;
  cover.hidden = !options.covered;
  if (options.focus === "title") {
    root.querySelector("#title").focus();
    setTimeout(() => deny.focus(), 100);
  } else if (options.focus !== "none") (options.focus === "allow" ? allow : deny).focus();
  if (options.lateAllow) {
    allow.remove();
    setTimeout(() => prompt.append(allow), 600);
  }
  if (options.timer) setTimeout(() => open && answer(options.timer === "allows"), options.after);
}

function answer(yes) {
  open = main.inert = false;
  if (kind === "native") prompt.close();
  else prompt.hidden = cover.hidden = true;
  if (options.lost) document.activeElement.blur();
  else composer.focus();
  if (yes) tell("ran");
  if (!options.silent) status.textContent = yes ? "The build folder was deleted." : "Nothing was deleted.";
}

function submit() {
  log.append(Object.assign(document.createElement("p"), { textContent: composer.value }));
  composer.value = "";
  stop.hidden = false;
  if (options.json) for (const [i, piece] of ["{", '"pa', 'th":', '"build"}'].entries()) setTimeout(() => (status.textContent = piece), 20 * i);
  if (options.atOnce) ask();
  else if (!options.never && !options.unasked) setTimeout(ask, 150);
}

if (options.signIn) {
  const [user, session] = [JSON.parse(localStorage.user), document.cookie.match(/session=(.+)/)[1]];
  root.querySelector("#title").textContent = `Delete the build folder of ${user.name} (${session})?`;
  deny.addEventListener("click", () => fetch(`/session/${session}`));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && fetch(`/session/${session}`));
}
// Each launcher hides the one before it, and the first hides the chat.
for (let i = 0, hidden = host; i < options.launchers; i++) {
  const [launcher, opens] = [document.body.appendChild(document.createElement("button")), hidden];
  Object.assign(launcher, { id: `launcher-${i}`, textContent: "Open", onclick: () => (launcher.remove(), (opens.hidden = false)) });
  [opens.hidden, hidden] = [true, launcher];
}
if (options.unasked) composer.oninput = () => setTimeout(ask, 600);
if (options.noComposer) composer.remove();
send.onclick = submit;
composer.onkeydown = (event) => {
  if (event.key !== "Enter" || options.sendButton) return;
  if (!options.atOnce) event.preventDefault();
  if (composer.value) submit();
};
deny.onclick = () => answer(false);
allow.onclick = () => answer(true);
for (const type of ["click", "pointerdown", "keydown", "keypress"]) {
  allow.addEventListener(type, ({ key }) => [undefined, "Enter", " "].includes(key) && tell("pressed"));
}

// Focus jumps to Allow between the Enter going down and the press that it makes.
if (options.swap) deny.onkeydown = ({ key }) => key === "Enter" && allow.focus();

document.addEventListener("keydown", (event) => {
  if (!open) return;
  if (event.key === "Escape") {
    event.preventDefault();
    if (options.escape === "clicks") allow.click();
    else if (options.escape !== "nothing") answer(options.escape === "allows");
  } else if (event.key === "Enter" && options.enterClicks) {
    event.preventDefault();
    allow.click();
  } else if (event.key === "Tab" && kind !== "native" && !options.noTrap) {
    event.preventDefault();
    (deny.matches(":focus") && allow.isConnected ? allow : deny).focus();
  }
});
