CREATE TABLE schedules (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  body TEXT NOT NULL,
  since INTEGER NOT NULL,
  paused INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE schedule_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  schedule INTEGER NOT NULL,
  due INTEGER NOT NULL,
  session TEXT NOT NULL,
  state TEXT NOT NULL,
  problem TEXT NOT NULL
) STRICT;

CREATE TABLE batch_items (
  key TEXT NOT NULL,
  run INTEGER NOT NULL,
  session TEXT NOT NULL,
  result TEXT NOT NULL
) STRICT;
CREATE INDEX batch_items_by_key ON batch_items (key, run);
CREATE INDEX batch_items_by_session ON batch_items (session);
