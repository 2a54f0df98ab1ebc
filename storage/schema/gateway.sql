-- Which session a chat talks to. While its work is followed, `told` is the last entry that the chat knows of.
CREATE TABLE gateway_chats (
  channel TEXT NOT NULL, chat TEXT NOT NULL, session TEXT NOT NULL, told INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (channel, chat)
) STRICT, WITHOUT ROWID;
-- The fingerprint of each message that was taken, so that it never runs again.
CREATE TABLE gateway_heard (message TEXT PRIMARY KEY, session TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE gateway_unsent (channel TEXT NOT NULL, chat TEXT NOT NULL, nonce TEXT NOT NULL, text TEXT NOT NULL) STRICT;
CREATE TABLE gateway_cursors (channel TEXT PRIMARY KEY, cursor TEXT NOT NULL) STRICT, WITHOUT ROWID;
