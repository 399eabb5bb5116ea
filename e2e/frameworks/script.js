// The script that stands in for a model in every agent. doc.go describes it.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

/** @typedef {{path: string, content: string}} Note */
/** @typedef {{id: string, name: string, args: Note}} Call */

/** @type {Record<string, object | undefined>} by the first word of the message */
export const schemas = {
  none: undefined,
  boolean: { type: "boolean" },
  approved: { type: "object", properties: { approved: { type: "boolean" } }, required: ["approved"] },
};

/**
 * Returns the calls that a person's message asks for.
 * @param {string} message
 * @param {string} tool the name of the tool that needs approval
 * @returns {Call[]}
 */
export function callsFor(message, tool) {
  const [content, ...notes] = message.split(" ");
  if (!Object.hasOwn(schemas, content)) return [];
  return notes.map((path) => ({ id: randomUUID(), name: path.includes(":") ? path.split(":")[0] : tool, args: { path, content } }));
}

/**
 * Repeats what the model has been told since it last spoke, or says that a real one would refuse the history.
 * @param {string[]} news
 * @param {string[]} calls the id of every call in the history
 * @param {string[]} results the call's id of every result in it
 */
export function reply(news, calls, results) {
  const paired = new Set(calls).size === calls.length && calls.toSorted().join() === results.toSorted().join();
  return paired ? `Heard: ${news.join(" ")}` : `The history has ${calls.length} calls and ${results.length} results.`;
}

/** @param {Note} note */
export function save({ path }) {
  appendFileSync("runs", `${path}\n`);
  return "Saved.";
}
