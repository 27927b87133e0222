-- The results of Carom 0.1.0 that are still to be moved into a lease's folder: see storage/result_migration.hpp.
CREATE INDEX jobs_without_lease ON jobs (number) WHERE status = 'succeeded' AND result_lease = '';

-- Owners share the workers' time, and a priority orders only its owner's jobs.
CREATE TABLE job_owners (
  owner TEXT PRIMARY KEY,
  used INTEGER NOT NULL -- Microseconds of work. Only the differences between owners who are in the queue count.
) STRICT;
INSERT INTO job_owners SELECT 'admin', 0 UNION SELECT owner, 0 FROM jobs WHERE finished_at IS NULL;

ALTER TABLE job_parts ADD COLUMN owner TEXT NOT NULL DEFAULT 'admin';
UPDATE job_parts SET owner = (SELECT owner FROM jobs WHERE number = job);
DROP INDEX job_parts_waiting;
CREATE INDEX job_parts_waiting ON job_parts (owner, priority DESC, job, appeal DESC, part) WHERE state = 'waiting';

-- The disk quota of the token that submitted the job. A held part's `bytes` are what it has reserved.
ALTER TABLE jobs ADD COLUMN max_owner_bytes INTEGER;

-- A job that has a reason for `waiting` has its parts in the state 'paused', until that time and that much free disk.
ALTER TABLE jobs ADD COLUMN waiting TEXT;
ALTER TABLE jobs ADD COLUMN resume_at INTEGER;
ALTER TABLE jobs ADD COLUMN resume_bytes INTEGER;
CREATE INDEX jobs_paused ON jobs (resume_at) WHERE waiting IS NOT NULL;

-- A paused job counts as waiting, since only a worker can resume it.
DROP VIEW job_backlog;
CREATE VIEW job_backlog AS SELECT
  (SELECT count(*) FROM job_parts WHERE state = 'waiting') + (SELECT count(*) FROM jobs WHERE waiting IS NOT NULL) +
  (SELECT CAST(coalesce(sum(segments - opened), 0) AS bigint) FROM jobs
    WHERE status IN ('queued', 'running') AND segments > opened) AS waiting,
  (SELECT count(*) FROM job_parts WHERE state = 'held') AS held,
  (SELECT count(*) FROM job_workers WHERE expires > unixepoch() * 1000) AS workers;

-- Logins that were signed out. A row stays until every cookie of its login has expired.
CREATE TABLE ended_logins (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  hash TEXT NOT NULL, -- Identifies the token or link, as in `grants`.
  expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX ended_logins_by_hash ON ended_logins (hash, number);
