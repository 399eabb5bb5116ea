// Stands in for your app's sign-in, and so asks for no password. yourcall sees only /whoami.
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";

/** @typedef {{ user: string, name: string, language: string }} Staff */
/** @typedef {import("node:http").IncomingMessage} Request */
/** @typedef {import("node:http").ServerResponse} Response */

/** @type {Staff[]} */
export const staff = [
  { user: "anna", name: "Anna", language: "de" },
  { user: "ben", name: "Ben", language: "en" },
];

/** @type {Map<string, Staff>} */
const sessions = new Map();

/** @param {Request} request */
const sessionOf = (request) => request.headers.cookie?.match(/(?:^|; )session=([^;]+)/)?.[1] ?? "";

/** @param {Request} request */
export const staffOf = (request) => sessions.get(sessionOf(request));

/**
 * @param {Request} request
 * @param {Response} response
 */
export async function signIn(request, response) {
  const user = new URLSearchParams(await text(request)).get("user");
  const member = staff.find((member) => member.user === user);
  if (!member) return response.writeHead(403).end("There is no such user.");
  const session = randomUUID();
  sessions.delete(sessionOf(request));
  sessions.set(session, member);
  // A cookie goes to every port of its host, so yourcall's socket gets it too.
  return response.writeHead(303, { Location: "/", "Set-Cookie": `session=${session}; Path=/; HttpOnly; SameSite=Strict` }).end();
}

/**
 * @param {Request} request
 * @param {Response} response
 */
export function signOut(request, response) {
  sessions.delete(sessionOf(request));
  return response.writeHead(303, { Location: "/", "Set-Cookie": "session=; Path=/; Max-Age=0" }).end();
}
