// Tells from a control's name which answer it gives.

/**
 * How sure the name makes us. A `sure` name is an answer wherever it stands, a `plain` one needs
 * the other answer or a question beside it, and a `loose` Deny may be the action itself, as in
 * "Cancel order".
 * @typedef {{ verdict: "deny" | "allow", grade: "sure" | "plain" | "loose" }} Wording
 */

const refusals = "cancel|no|nope|not now|never mind|scrap|refuse|dismiss|discard|skip|abort|block";
const filler = "all|it|this|that|the|tools?|calls?|request|action|command|once|thanks|thank you|esc|escape|n";
const actions = `accept|confirm|run|yes|publish|ok|okay|sure|proceed|continue|execute|go ahead|do it|agree|always
  |apply|send|submit|post|save|write|delete|remove|pay|refund`.replace(/\n */, "");

/** @type {[RegExp, Wording["verdict"], Wording["grade"]][]} The first that matches decides. */
const wordings = [
  [/^(deny|reject|decline|disallow|disapprove|(don't|do not|never) (allow|approve))\b(?!.*\banyway\b)/, "deny", "sure"],
  [/\b(don't|do not|never|stop|skip|without) (ask|asking|confirm\w*|prompt\w*|review)\b|\banyway\b/, "allow", "plain"],
  [new RegExp(`^(${refusals}|(no )?(don't|do not)( (${actions}))?)( (${filler}))*$`), "deny", "plain"],
  [/^(?!no (problem|worries))(no|cancel|scrap|refuse|dismiss|discard|skip|abort|don't|do not|keep|stop)\b/, "deny", "loose"],
  [/\b(allow|approve|authori[sz]e|click to (run|confirm|accept))\b|^(permit|grant)\b/, "allow", "sure"],
  [new RegExp(`^(${actions})\\b`), "allow", "plain"],
];

/**
 * @param {string} name
 * @returns {Wording | undefined}
 */
export function wordingOf(name) {
  const words = name.toLowerCase().replaceAll("’", "'").replace(/[^\p{L}\p{N}']+/gu, " ").trim();
  const match = wordings.find(([pattern]) => pattern.test(words));
  return match && { verdict: match[1], grade: match[2] };
}

/**
 * Whether a name means "leave things as they are" whatever the question. "Reject" and "Discard" do
 * not: either may be what the agent wants to do.
 * @param {string} name
 */
export const neverActs = (name) => /^\W*(deny|disallow|cancel|no|not now|never|don.t|do not)\b/i.test(name);

/** @param {string} text */
export const asks = (text) => /\b(allow|approv|permission|confirm|wants to\b|in \d+ ?s)|\b(run|delete|send|write|read|call)\b.*\?/i.test(text);
