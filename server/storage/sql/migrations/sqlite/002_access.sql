-- Owners, and the tokens and share links that speak for them. What is here already becomes the admin's.

ALTER TABLE jobs ADD COLUMN owner TEXT NOT NULL DEFAULT 'admin';
CREATE INDEX jobs_by_owner ON jobs (owner, number);
DROP INDEX jobs_by_key;
CREATE UNIQUE INDEX jobs_by_key ON jobs (owner, idempotency_key) WHERE idempotency_key IS NOT NULL;

-- A name is now unique for its owner alone, and SQLite cannot drop a constraint.
ALTER TABLE scenes RENAME TO unowned_scenes;
CREATE TABLE scenes (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  kind TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  owner TEXT NOT NULL DEFAULT 'admin',
  scene TEXT NOT NULL,
  UNIQUE (owner, name)
) STRICT;
INSERT INTO scenes (number, name, kind, updated_at, scene) SELECT * FROM unowned_scenes;
DROP TABLE unowned_scenes;
CREATE INDEX scenes_by_owner ON scenes (owner, number);

-- A row is a token, or else a link. It never changes, and revoking deletes it.
CREATE TABLE grants (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE, -- A token's name.
  hash TEXT NOT NULL UNIQUE, -- Of the secret, which is not stored.
  role TEXT NOT NULL,
  owner TEXT NOT NULL,
  max_sessions INTEGER,
  max_jobs INTEGER,
  max_job_frames INTEGER,
  max_disk_bytes INTEGER,
  created_at INTEGER NOT NULL,
  expires_at INTEGER,
  link_kind TEXT,
  link_subject TEXT, -- A session's id, or the name of one of the owner's scenes.
  link_maker TEXT, -- The token that made it, if that is a stored one.
  link_visitors INTEGER
) STRICT;
