ALTER TABLE sessions ADD COLUMN parent TEXT NOT NULL DEFAULT '';
CREATE INDEX children ON sessions (parent) WHERE parent != '';
