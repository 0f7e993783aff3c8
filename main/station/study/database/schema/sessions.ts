export const SESSION_TABLES = `
  CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    visit_id INTEGER NOT NULL REFERENCES visits,
    run INTEGER NOT NULL,
    origin TEXT NOT NULL,
    title TEXT NOT NULL,
    -- The exact protocol that ran, as JSON. An import has none.
    protocol TEXT,
    -- Relative to the study folder, with forward slashes.
    file TEXT NOT NULL UNIQUE,
    -- started_at is the wall-clock time that goes with start_s on the station's clock.
    started_at TEXT,
    start_s REAL NOT NULL,
    end_s REAL,
    -- Of an imported file, so that it is not imported twice.
    source_sha256 TEXT,
    -- The devices as they were bound, as JSON, so that a session can go on after a crash.
    bindings TEXT NOT NULL DEFAULT '[]',
    -- The latest read-back, with the checksums of the first, as JSON.
    checked TEXT,
    UNIQUE (visit_id, run)
  ) STRICT;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES sessions,
    -- The whole event as JSON. Rows are only ever added.
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX events_by_session ON events (session_id);
`;
