-- What is kept beside the sessions: stars, memory, and which files of the search index are void.
CREATE TABLE stars (session TEXT, seq INTEGER, PRIMARY KEY (session, seq)) STRICT, WITHOUT ROWID;

-- The project of the user's own notes is ''. An id is never used again, as a session may still know it.
CREATE TABLE memory (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project TEXT NOT NULL,
  time INTEGER NOT NULL,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX memory_by_project ON memory (project);

-- An index file has its part's generation in its name. A part that is not listed is of generation 0.
CREATE TABLE search_parts (part INTEGER PRIMARY KEY, generation INTEGER NOT NULL) STRICT;

CREATE INDEX blobs_by_session ON blob_users (session);
