CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  cwd TEXT NOT NULL,
  title TEXT NOT NULL,
  outcome TEXT NOT NULL,
  updated INTEGER NOT NULL,
  started INTEGER NOT NULL DEFAULT 0,
  last_line TEXT NOT NULL DEFAULT ''
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_time ON sessions (updated);
CREATE INDEX sessions_by_folder ON sessions (cwd, updated);

CREATE TABLE entries (
  session TEXT NOT NULL,
  seq INTEGER NOT NULL,
  parent INTEGER NOT NULL,
  time INTEGER NOT NULL,
  kind TEXT NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (session, seq)
) STRICT;
CREATE INDEX forks ON entries (session, seq, parent) WHERE kind = 'branch';

CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, zstd BLOB NOT NULL) STRICT;
CREATE TABLE blob_users (hash TEXT, session TEXT, PRIMARY KEY (hash, session)) STRICT, WITHOUT ROWID;

CREATE TABLE drafts (session TEXT NOT NULL, message TEXT NOT NULL, reasoning TEXT NOT NULL, text TEXT NOT NULL) STRICT;

CREATE TABLE queue (
  session TEXT,
  message TEXT,
  position INTEGER NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (session, message)
) STRICT;
