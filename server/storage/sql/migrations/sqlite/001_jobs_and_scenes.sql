-- Times are milliseconds since 1970. `number` rises with each row and is never used again, so it serves as a cursor.

CREATE TABLE jobs (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  name TEXT,
  format TEXT NOT NULL,
  priority INTEGER NOT NULL,
  status TEXT NOT NULL DEFAULT 'queued',
  frames INTEGER NOT NULL DEFAULT 0,
  total INTEGER NOT NULL,
  bytes INTEGER NOT NULL DEFAULT 0,
  maker TEXT NOT NULL DEFAULT '',
  tries INTEGER NOT NULL DEFAULT 0, -- Begun since it last made progress.
  error TEXT,
  created_at INTEGER NOT NULL,
  started_at INTEGER,
  finished_at INTEGER,
  idempotency_key TEXT,
  fingerprint TEXT,
  webhook TEXT,
  delivery_status TEXT NOT NULL DEFAULT 'pending',
  delivery_attempts INTEGER NOT NULL DEFAULT 0,
  delivery_error TEXT,
  delivery_due INTEGER -- Set while the job has ended and its webhook is still to be sent.
) STRICT;

CREATE INDEX jobs_by_status ON jobs (status, number);
CREATE INDEX jobs_by_turn ON jobs (priority DESC, number) WHERE status = 'queued';
CREATE INDEX jobs_by_end ON jobs (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX jobs_by_delivery ON jobs (delivery_due) WHERE delivery_due IS NOT NULL;
CREATE UNIQUE INDEX jobs_by_key ON jobs (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- A request holds a scene, which may be large, and an update rewrites a whole row.
CREATE TABLE job_requests (
  job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  request TEXT NOT NULL
) STRICT;

CREATE TABLE job_labels (
  job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (job, key)
) STRICT, WITHOUT ROWID;

CREATE INDEX job_labels_by_value ON job_labels (key, value, job);

-- The sum of jobs.bytes.
CREATE TABLE job_totals (bytes INTEGER NOT NULL) STRICT;
INSERT INTO job_totals VALUES (0);

CREATE TRIGGER count_changed_bytes AFTER UPDATE OF bytes ON jobs BEGIN
  UPDATE job_totals SET bytes = bytes + new.bytes - old.bytes;
END;

CREATE TRIGGER count_deleted_bytes AFTER DELETE ON jobs BEGIN
  UPDATE job_totals SET bytes = bytes - old.bytes;
END;

CREATE TABLE scenes (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  scene TEXT NOT NULL
) STRICT;
