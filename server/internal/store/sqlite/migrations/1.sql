-- Format 1. Columns named "data" hold JSON; times are Unix milliseconds.

-- Every change of state raises "version" in one conditional update.
-- "wake" is when the conversation next needs the server unasked, or 0 for never.
CREATE TABLE conversations (
  id TEXT PRIMARY KEY, owner TEXT NOT NULL, version BIGINT NOT NULL, wake BIGINT NOT NULL,
  data TEXT NOT NULL);
CREATE INDEX conversations_to_wake ON conversations (wake) WHERE wake <> 0;

-- The transcript, as a person sees it.
CREATE TABLE entries (
  conversation TEXT NOT NULL, n INTEGER NOT NULL, data TEXT NOT NULL,
  PRIMARY KEY (conversation, n));

-- The parts of a reply that is still arriving, by byte offset. They end up as one entry.
CREATE TABLE texts (
  conversation TEXT NOT NULL, start BIGINT NOT NULL, text TEXT NOT NULL,
  PRIMARY KEY (conversation, start));

-- The history, as a model sees it. A call's one row holds its one result.
CREATE TABLE messages (
  conversation TEXT NOT NULL, n INTEGER NOT NULL, data TEXT NOT NULL,
  PRIMARY KEY (conversation, n));
CREATE TABLE calls (
  conversation TEXT NOT NULL, id TEXT NOT NULL, message INTEGER NOT NULL, place INTEGER NOT NULL,
  digest TEXT NOT NULL, data TEXT NOT NULL,
  PRIMARY KEY (conversation, id));
CREATE INDEX calls_in_order ON calls (conversation, message, place);

-- What was shown under a digest. These rows never change: an edit adds new ones.
CREATE TABLE payloads (
  conversation TEXT NOT NULL, digest TEXT NOT NULL, arguments TEXT NOT NULL, seen BLOB,
  PRIMARY KEY (conversation, digest));
CREATE TABLE pieces (
  conversation TEXT NOT NULL, digest TEXT NOT NULL, start INTEGER NOT NULL, data TEXT NOT NULL,
  PRIMARY KEY (conversation, digest, start));

-- The ids of the Send requests that were taken.
CREATE TABLE requests (
  conversation TEXT NOT NULL, id TEXT NOT NULL,
  PRIMARY KEY (conversation, id));

-- "conversation" is empty for a permission that holds in all of its owner's chats.
CREATE TABLE permissions (
  owner TEXT NOT NULL, conversation TEXT NOT NULL, subject TEXT NOT NULL, granted BIGINT NOT NULL,
  data TEXT NOT NULL,
  PRIMARY KEY (owner, conversation, subject));

CREATE TABLE log (
  n INTEGER PRIMARY KEY, conversation TEXT NOT NULL, data TEXT NOT NULL);
CREATE INDEX log_by_conversation ON log (conversation);
