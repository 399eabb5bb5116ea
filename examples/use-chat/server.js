// Serves the page with Vite, and the agent at /api/chat. The first argument is the port.
import { createServer } from "vite";
import { chat } from "./agent.js";

/** @type {import("vite").Plugin} */
const agent = {
  name: "agent",
  configureServer({ middlewares }) {
    middlewares.use("/api/chat", (request, response, next) => chat(request, response).catch(next));
  },
};

const vite = await createServer({ plugins: [agent], server: { host: "127.0.0.1", port: Number(process.argv[2] ?? 5173) } });
await vite.listen();
vite.printUrls();
