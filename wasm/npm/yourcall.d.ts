/** The element's `data-state`. */
export type State =
  | "idle"
  | "awaiting_consent"
  | "streaming"
  | "planning"
  | "awaiting_review"
  | "awaiting_confirm"
  | "executing"
  | "cancelled"
  | "failed";

/** Why the state changed. Later versions may add reasons. */
export type Reason =
  | "sent" | "continued" | "planned" | "proposed" | "reviewed" | "allowed" | "ungated"
  | "replied" | "finished" | "denied" | "consent_denied" | "retired" | "repeated" | "expired"
  | "stopped" | "run_cancelled" | "error" | "resumed" | "cleared";

/** What a tool does to the world. A call with none is undeclared. */
export type Effect = "reads" | "changes" | "sends" | "deletes" | "spends";

/** A sentence, or its forms by CLDR plural category. */
export type Message = string | ({ other: string } & Partial<Record<Intl.LDMLPluralRule, string>>);

/** Sentences by key. `yourcall/en.json` has every key. */
export type Messages = Record<string, Message>;

export interface Verdict {
  id: string;
  allowed: boolean;
  /** What the person gave as their reason for a Deny. */
  reason?: string;
  /** Set by `ask()` if the person edited the call. Run these, never the original ones. */
  arguments?: Record<string, unknown> | string;
}

export interface ProposedCall {
  id: string;
  name: string;
  /** Null if the call cannot be allowed; `problem` says why. */
  arguments: Record<string, unknown> | null;
  effect?: Effect;
  sentence: string;
  /** False for a call that is listed under "Will also run". */
  asks: boolean;
  problem?: string;
}

/** How a call ended. Only "done", "failed" and "unknown" may have changed anything. */
export type CallStatus = "done" | "failed" | "unknown" | "skipped" | "cancelled" | "not_run";

/** A tool that the page runs itself, once the person has allowed the call. */
export interface PageTool<Arguments = any> {
  name: string;
  description?: string;
  /** The arguments' JSON Schema. The server checks each call against it. */
  inputSchema?: object;
  /** Without one the tool is undeclared, and asks. */
  effect?: Effect;
  /** What the dialog asks, with arguments in braces: "Open order {order}". */
  sentence?: string;
  /** The argument that a permission is tied to. */
  target?: string;
  /** The arguments that a screen reader reads as they are. Others are spelled. */
  prose?: string[];
  /** Returns a string, MCP's `{ content }` or JSON data, or throws. The signal aborts when the turn is stopped or the socket is lost. */
  execute(args: Arguments, options: { signal: AbortSignal }): unknown;
}

export interface Conversation {
  id: string;
  /** The start of its first message. */
  title: string;
  updated: Date;
}

export interface YourcallEventMap {
  /** The state has changed and focus has settled. */
  "yourcall-transition": CustomEvent<{ from: State; to: State; reason: Reason }>;
  /** A proposal is complete, or was edited. */
  "yourcall-proposal": CustomEvent<{ id: string; calls: ProposedCall[] }>;
  /** The person answered in this element. */
  "yourcall-decision": CustomEvent<{ id: string; verdicts: Verdict[] }>;
  /** The element opened a conversation. */
  "yourcall-conversation": CustomEvent<{ id: string }>;
  /** A call has ended, so the page's data may have changed. */
  "yourcall-result": CustomEvent<{ id: string; name: string; status: CallStatus }>;
  /** The person follows a reply's link into the app. A router cancels this, and goes to the absolute `url` itself. */
  "yourcall-link": CustomEvent<{ url: string }>;
}

/** `<yourcall-chat>`. No member of it can allow a tool. */
export class YourcallChat extends HTMLElement {
  server: string | null;
  token: string | null;
  /** The attribute or, without one, the id that the element chose. */
  conversation: string | null;
  messages: Messages;
  /** Goes with each message, to tell the agent where the person is. At most 16 KB as JSON. It is copied when set. */
  context: Record<string, unknown> | null;
  /** The first messages that an empty chat offers. Null means the server's. */
  suggestions: string[] | null;
  readonly state: State;
  /** Offers a tool to the agent until the signal aborts. It resolves when the server has taken the tool, and rejects with why it has not. */
  registerTool<Arguments = any>(tool: PageTool<Arguments>, options?: { signal?: AbortSignal }): Promise<void>;
  /** Lists the person's chats, the latest first. It rejects while the chat is offline. */
  conversations(): Promise<Conversation[]>;
  /** Sends a message, and retires a proposal that is waiting. */
  send(text: string): void;
  /** Ends the turn. */
  stop(): void;
  /** Starts a new conversation. */
  reset(): void;
  /** Puts focus in the composer. */
  focus(options?: FocusOptions): void;
}

/** The element's attributes, beyond those of every HTML element. */
export interface YourcallAttributes {
  server?: string;
  conversation?: string;
  token?: string;
  "agent-name"?: string;
  lang?: string;
  speak?: "sentences" | "reply" | "off";
  "type-ahead"?: boolean;
  notify?: boolean;
  /** The paths under which a reply's relative links work, with spaces between them. */
  links?: string;
}

export interface AskCall {
  id: string;
  name: string;
  /** JSON data, or JSON text as a model wrote it. */
  arguments?: unknown;
  effect?: Effect;
  /** Verb and target, written by you and never by the model: "Delete report.pdf". */
  sentence?: string;
  /** The arguments that a screen reader reads as they are, such as a message's text. Others are spelled. */
  prose?: string[];
}

export interface AskOptions {
  /** Aborting closes the dialog and denies every call. */
  signal?: AbortSignal;
  /** Set to false if you cannot run edited arguments. */
  edit?: boolean;
  agentName?: string;
  messages?: Messages;
}

export interface AskResult {
  /** One for each call, in order. */
  verdicts: Verdict[];
  /** Why every call was denied with no one asked. */
  error?: unknown;
}

/** Asks in the approval dialog, with no yourcall server. It never rejects: an error denies. */
export function ask(calls: AskCall[], options?: AskOptions): Promise<AskResult>;

/** Downloads and compiles the wasm now, so that a hidden chat or the first `ask()` need not wait for it. */
export function preload(): Promise<void>;

declare global {
  interface HTMLElementTagNameMap {
    "yourcall-chat": YourcallChat;
  }
  interface GlobalEventHandlersEventMap extends YourcallEventMap {}
}

/** React 19 sets `messages`, `context` and `suggestions` as properties, and listens for `onyourcall-transition` and the rest. */
type ReactProps = YourcallAttributes & { messages?: Messages; context?: Record<string, unknown> | null; suggestions?: string[] | null } & {
  [Name in keyof YourcallEventMap as `on${Name}`]?: (event: YourcallEventMap[Name]) => void;
};

// @ts-ignore: a project need not have React's types
declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      // @ts-ignore: likewise
      "yourcall-chat": import("react").DetailedHTMLProps<import("react").HTMLAttributes<YourcallChat>, YourcallChat> & ReactProps;
    }
  }
}

// Without this, a declaration file exports ReactProps too.
export {};
