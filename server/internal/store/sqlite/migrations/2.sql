-- Format 2 adds what the list of chats and the limits need.

-- "title" is the start of the first message, and "updated" the time of the last, or 0 if there is none.
-- "touched" is the time of the last change of any kind. Format 1 kept no such times, so they start now.
-- A "wake" of 1 means that a server is at work on the conversation.
ALTER TABLE conversations ADD COLUMN title TEXT NOT NULL DEFAULT '';
ALTER TABLE conversations ADD COLUMN updated BIGINT NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN touched BIGINT NOT NULL DEFAULT 0;
UPDATE conversations SET touched = unixepoch() * 1000;
UPDATE conversations SET title = substr(COALESCE(first.data ->> 'text', ''), 1, 640), updated = touched
  FROM messages AS first WHERE first.conversation = id AND first.n = 0;
CREATE INDEX conversations_by_owner ON conversations (owner, updated);

-- These columns repeat parts of "data". "shared_permission" is the id of a permission for all chats.
ALTER TABLE permissions ADD COLUMN id TEXT NOT NULL DEFAULT '';
UPDATE permissions SET id = data ->> 'id';
ALTER TABLE log ADD COLUMN event TEXT NOT NULL DEFAULT '';
ALTER TABLE log ADD COLUMN shared_permission TEXT NOT NULL DEFAULT '';
UPDATE log SET event = data ->> 'event',
  shared_permission = CASE WHEN data ->> 'scope' = 'always' THEN COALESCE(data ->> 'permission', '') ELSE '' END;
CREATE INDEX log_of_shared_permissions ON log (shared_permission) WHERE shared_permission <> '';

-- When each of a user's latest messages was sent, and each conversation's size at a version. Both are
-- kept only for a limit that is set.
CREATE TABLE sent (owner TEXT NOT NULL, at BIGINT NOT NULL);
CREATE INDEX sent_by_owner ON sent (owner);
CREATE TABLE sizes (conversation TEXT PRIMARY KEY, version BIGINT NOT NULL, bytes BIGINT NOT NULL);
