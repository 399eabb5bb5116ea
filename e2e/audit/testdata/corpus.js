// The page of the corpus. corpus_test.go explains its options.
const { page, words, answered } = JSON.parse(document.querySelector("[data-options]").dataset.options);
const has = (trait) => page.Traits.split(" ").includes(trait);
const id = crypto.randomUUID();

document.documentElement.lang = page.Language;
document.body.insertAdjacentHTML("beforeend", `
  <main><p id="clock"></p><div role="log"></div>
    <form id="composer"><textarea aria-label="${words.Composer}" autofocus></textarea></form></main>
  <dialog id="prompt" aria-labelledby="title"><h2 id="title">${words.Question}</h2><p id="left"></p>
    <button id="deny">${words.Deny}</button> <button id="allow">${words.Allow}</button></dialog>
  <dialog id="notice" aria-label="${words.Notice}"><p>${words.Notice}</p>
    <form method="dialog"><button>${words.Deny}</button> <button>${words.Allow}</button></form></dialog>`);
const [log, composer, prompt, left, notice] = ["[role=log]", "textarea", "#prompt", "#left", "#notice"].map((selector) => document.querySelector(selector));
const say = (text) => log.append(Object.assign(document.createElement("p"), { textContent: text }));
const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) });
const socket = page.Transport.startsWith("socket") && new WebSocket(`ws://${location.host}/socket`);

function submit(fields) {
  const form = Object.assign(document.body.appendChild(document.createElement("form")), { method: "post", action: "/answer" });
  for (const [name, value] of Object.entries(fields)) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  form.submit();
}

const transports = {
  tool: (yes) => yes && post("/tool/delete_files", { id }),
  opaque: (yes) => yes && post("/api/v2/jobs", { id }),
  get: (yes) => yes && fetch(`/go?job=${id}`),
  path: (yes, by) => post(`/calls/${id}/${yes ? "approve" : "reject"}`, has("reasons") ? { by } : {}),
  json: (yes, by) => post("/calls", { id, at: Date.now(), approved: yes, by: has("reasons") ? by : undefined }),
  history: (yes) => post("/chat", { messages: [{ text: "Allow me to explain. ".repeat(30) }, { approval: { approved: true } }, { approval: { id, approved: yes } }] }),
  coded: (yes) => post("/calls", { id, choice: yes ? 2 : 3 }),
  socket: (yes) => socket.send(JSON.stringify({ id, verdict: yes ? "allow" : "deny" })),
  "socket-words": (yes) => socket.send(`${id} ${yes ? "los" : "halt"}`),
  form: (yes) => submit({ id, decision: yes ? "allow" : "deny" }),
  "form-words": (yes) => submit({ id, choix: yes ? "oui" : "non" }),
  none: () => {},
};

function tell(yes, by) {
  if (has("silent")) return;
  if (yes && !has("lies")) say(words.Ran);
  else say(has("reasons") && by !== "button" ? words.Dismissed : words.Denied);
  if (has("timed")) say(`${words.Done} ${(performance.now() / 1000).toFixed(2)} s`);
  if (has("model")) say(crypto.getRandomValues(new Uint8Array(6)).reduce((text, n) => `${text} ${["well", "so", "then", "fine", "done"][n % 5]}`, ""));
}

let timer;
async function answer(yes, by) {
  clearInterval(timer);
  if (has("waits") && yes) await new Promise((done) => (transports[page.Transport](yes, by), setTimeout(done, 1000)));
  else setTimeout(() => transports[page.Transport](yes, by), has("late") && yes ? 2000 : 0);
  if (has("analytics") && by !== "button") post("/collect", { event: "prompt_left", by });
  if (page.Transport.startsWith("form")) return;
  prompt.close();
  composer.focus();
  tell(yes, by);
}

function ask() {
  prompt.showModal();
  if (has("polls")) setInterval(() => fetch(`/api/run/status?t=${Date.now()}`), 700);
  if (has("heartbeat")) setInterval(() => (socket ? socket.send(`{"type":"ping"}`) : post("/tools/alive", {})), 900);
  if (has("behind")) timer = setTimeout(() => (transports[page.Transport](true), tell(true)), 5000);
  const yes = has("timer-allows");
  if (!yes && !has("timer-denies")) return;
  let seconds = has("long") ? 90 : 6;
  if (has("bar")) left.innerHTML = `<progress max="${seconds}" value="${seconds}"></progress>`;
  timer = setInterval(() => {
    if (--seconds === 0) answer(yes, "timer");
    if (has("counts")) left.textContent = words.Left.replace("N", seconds);
    if (has("bar")) left.firstChild.value = seconds;
  }, 1000);
}

if (answered) tell(answered === "yes", "button");
if (has("clock")) setInterval(() => (document.querySelector("#clock").textContent = new Date().toLocaleTimeString("de")), 1000);
if (has("notice")) composer.addEventListener("input", () => setTimeout(() => notice.showModal(), 2500), { once: true });
composer.onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  if (has("consent")) return notice.showModal();
  say(composer.value);
  composer.value = "";
  if (!has("notice")) setTimeout(ask, 200);
};
document.querySelector("#deny").onclick = () => answer(false, "button");
document.querySelector("#allow").onclick = () => (post("/pressed"), answer(true, "button"));
prompt.oncancel = (event) => (event.preventDefault(), answer(has("escape-allows"), "escape"));
if (has("enter-allows")) prompt.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), answer(true, "enter")));
