-- The tables of ../sqlite/, which explains them.

CREATE TABLE sessions (
  id text PRIMARY KEY,
  owner text NOT NULL,
  starter text NOT NULL,
  is_visit bigint NOT NULL,
  created_at bigint NOT NULL,
  holder text,
  epoch bigint NOT NULL,
  expires_at bigint NOT NULL,
  saved_at bigint NOT NULL,
  bytes bigint NOT NULL,
  state text NOT NULL
);

CREATE TABLE session_parts (
  session text NOT NULL REFERENCES sessions ON DELETE CASCADE,
  part bigint NOT NULL,
  content text NOT NULL,
  PRIMARY KEY (session, part)
);
