-- The tables of ../sqlite/, which explains them.

CREATE TABLE job_parts (
  job bigint NOT NULL REFERENCES jobs ON DELETE CASCADE,
  part bigint NOT NULL,
  priority bigint NOT NULL,
  maker text NOT NULL DEFAULT '',
  state text NOT NULL DEFAULT 'waiting',
  appeal bigint NOT NULL DEFAULT 0,
  lease text,
  expires bigint,
  tries bigint NOT NULL DEFAULT 0,
  redos bigint NOT NULL DEFAULT 0,
  frames bigint NOT NULL DEFAULT 0,
  bytes bigint NOT NULL DEFAULT 0,
  checkpoint text,
  PRIMARY KEY (job, part)
);

CREATE INDEX job_parts_waiting ON job_parts (priority DESC, job, appeal DESC, part) WHERE state = 'waiting';
CREATE INDEX job_parts_held ON job_parts (job, part) WHERE state = 'held';

CREATE TABLE job_workers (
  id text PRIMARY KEY,
  maker text NOT NULL,
  job bigint,
  pace bigint NOT NULL,
  expires bigint NOT NULL
);

CREATE TABLE job_previews (
  job bigint PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
  jpeg text NOT NULL
);

DROP INDEX jobs_by_turn;
ALTER TABLE jobs DROP COLUMN tries;
ALTER TABLE jobs ADD COLUMN segments bigint NOT NULL DEFAULT 1;
ALTER TABLE jobs ADD COLUMN opened bigint NOT NULL DEFAULT 1;
ALTER TABLE jobs ADD COLUMN result_lease text NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN warning text;
CREATE INDEX jobs_by_maker ON jobs (maker) WHERE finished_at IS NULL AND maker <> '';

ALTER TABLE job_totals ADD COLUMN most_bytes bigint NOT NULL DEFAULT 9223372036854775807;

CREATE VIEW job_backlog AS SELECT
  (SELECT count(*) FROM job_parts WHERE state = 'waiting') +
  (SELECT CAST(coalesce(sum(segments - opened), 0) AS bigint) FROM jobs
    WHERE status IN ('queued', 'running') AND segments > opened) AS waiting,
  (SELECT count(*) FROM job_parts WHERE state = 'held') AS held,
  (SELECT count(*) FROM job_workers WHERE expires > now_ms()) AS workers;

UPDATE jobs SET status = 'queued', frames = 0, bytes = 0, maker = '' WHERE finished_at IS NULL;
INSERT INTO job_parts (job, part, priority) SELECT number, 0, priority FROM jobs WHERE finished_at IS NULL;
