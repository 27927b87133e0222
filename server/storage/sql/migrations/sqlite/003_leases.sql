-- Workers claim the parts of a job, not the job: its segments, counted from 0, and the join, which is -1. A job has
-- only part 0 until the worker that holds it opens more, and has none once it has ended.
CREATE TABLE job_parts (
  job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  part INTEGER NOT NULL,
  priority INTEGER NOT NULL,             -- The job's, as is `maker`, so that a claim reads one index.
  maker TEXT NOT NULL DEFAULT '',
  state TEXT NOT NULL DEFAULT 'waiting', -- Or held, done, or for a join whose segments are being made again, blocked.
  appeal INTEGER NOT NULL DEFAULT 0,     -- To a worker that cannot go on from its last part. The highest goes first.
  lease TEXT,                            -- That holds it, or that made it.
  expires INTEGER,
  tries INTEGER NOT NULL DEFAULT 0,      -- Claims that are held, ran out or failed.
  redos INTEGER NOT NULL DEFAULT 0,      -- Times that a join has found segments missing.
  frames INTEGER NOT NULL DEFAULT 0,
  bytes INTEGER NOT NULL DEFAULT 0,
  checkpoint TEXT,                       -- The lease that stored the simulation as this part needs it.
  PRIMARY KEY (job, part)
) STRICT, WITHOUT ROWID;

CREATE INDEX job_parts_waiting ON job_parts (priority DESC, job, appeal DESC, part) WHERE state = 'waiting';
CREATE INDEX job_parts_held ON job_parts (job, part) WHERE state = 'held';

CREATE TABLE job_workers (
  id TEXT PRIMARY KEY,
  maker TEXT NOT NULL,
  job INTEGER,           -- Null while it is idle.
  pace INTEGER NOT NULL, -- Millionths of a frame a second.
  expires INTEGER NOT NULL
) STRICT;

CREATE TABLE job_previews (
  job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  jpeg TEXT NOT NULL
) STRICT;

DROP INDEX jobs_by_turn;
ALTER TABLE jobs DROP COLUMN tries;
ALTER TABLE jobs ADD COLUMN segments INTEGER NOT NULL DEFAULT 1;
ALTER TABLE jobs ADD COLUMN opened INTEGER NOT NULL DEFAULT 1; -- How many of its segments have rows.
ALTER TABLE jobs ADD COLUMN result_lease TEXT NOT NULL DEFAULT ''; -- Empty for results older than leases.
ALTER TABLE jobs ADD COLUMN warning TEXT;
CREATE INDEX jobs_by_maker ON jobs (maker) WHERE finished_at IS NULL AND maker <> '';

-- The server's --max-disk-gb, for workers to read.
ALTER TABLE job_totals ADD COLUMN most_bytes INTEGER NOT NULL DEFAULT 9223372036854775807;

-- For autoscalers. Segments that are not open yet count, as some jobs open theirs only one at a time.
CREATE VIEW job_backlog AS SELECT
  (SELECT count(*) FROM job_parts WHERE state = 'waiting') +
  (SELECT CAST(coalesce(sum(segments - opened), 0) AS bigint) FROM jobs
    WHERE status IN ('queued', 'running') AND segments > opened) AS waiting,
  (SELECT count(*) FROM job_parts WHERE state = 'held') AS held,
  (SELECT count(*) FROM job_workers WHERE expires > unixepoch() * 1000) AS workers;

-- What an earlier version began starts over, as it does whenever the version changes.
UPDATE jobs SET status = 'queued', frames = 0, bytes = 0, maker = '' WHERE finished_at IS NULL;
INSERT INTO job_parts (job, part, priority) SELECT number, 0, priority FROM jobs WHERE finished_at IS NULL;
