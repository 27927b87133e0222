-- Live sessions, so that they come back after a restart, or on another server.

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  owner TEXT NOT NULL,
  starter TEXT NOT NULL, -- The hash of the token or link that started it, or empty for --token.
  is_visit INTEGER NOT NULL, -- Whether a link's visitor started it.
  created_at INTEGER NOT NULL,
  holder TEXT, -- The mark of the server that runs it. Null while it is put away.
  epoch INTEGER NOT NULL, -- Rises each time that a server takes it. Only that server may then write.
  expires_at INTEGER NOT NULL, -- It lasts longer while a link leads to it.
  saved_at INTEGER NOT NULL,
  bytes INTEGER NOT NULL, -- The size of the state and its parts.
  state TEXT NOT NULL -- JSON, which names parts by their numbers.
) STRICT;

-- A part never changes, so a save writes only what is new: a section of a scene, a page of history or a step of Undo.
CREATE TABLE session_parts (
  session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  part INTEGER NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (session, part)
) STRICT;
