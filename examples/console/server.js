// The console's own server: its pages, its sign-in, its orders and its agent. The first argument is the port.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { chat } from "./agent.js";
import { ordersOf } from "./orders.js";
import { signIn, signOut, staffOf } from "./sessions.js";

const yourcall = process.env.YOURCALL_URL ?? "http://127.0.0.1:8080";

/**
 * @param {import("node:http").ServerResponse} response
 * @param {string} name a file in public/
 * @param {string} type
 * @param {string} [language]
 */
async function sendFile(response, name, type, language = "en") {
  const text = await readFile(new URL(`public/${name}`, import.meta.url), "utf8");
  response.writeHead(200, { "Content-Type": `${type}; charset=utf-8`, "Cache-Control": "no-store" });
  response.end(text.replaceAll("{{yourcall}}", yourcall).replaceAll("{{language}}", language));
}

/**
 * @param {import("node:http").ServerResponse} response
 * @param {unknown} value
 */
function sendJSON(response, value) {
  response.writeHead(200, { "Content-Type": "application/json", "Cache-Control": "no-store" }).end(JSON.stringify(value));
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function route(request, response) {
  const staff = staffOf(request);
  const path = request.url?.split("?")[0] ?? "";
  switch (`${request.method} ${path.replace(/^\/orders\/[^/]+$/, "/")}`) {
    // yourcall calls these two.
    case "GET /whoami":
      return staff ? sendJSON(response, staff) : response.writeHead(401).end();
    case "POST /api/chat":
      return chat(request, response);

    case "GET /":
      return sendFile(response, staff ? "console.html" : "sign-in.html", "text/html", staff?.language);
    case "GET /console.js":
    case "GET /words.js":
      return sendFile(response, path.slice(1), "text/javascript");
    case "GET /console.css":
      return sendFile(response, "console.css", "text/css");
    case "GET /api/orders":
      return staff ? sendJSON(response, ordersOf(staff.user)) : response.writeHead(401).end();
    case "POST /sign-in":
      return signIn(request, response);
    case "POST /sign-out":
      return signOut(request, response);
    default:
      return response.writeHead(404).end();
  }
}

const server = createServer((request, response) => route(request, response).catch((error) => {
  console.error(error);
  response.destroy();
}));
server.listen(Number(process.argv[2] ?? 3000), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
});
