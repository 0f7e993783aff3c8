export const PARTICIPANT_TABLES = `
  CREATE TABLE participants (
    id INTEGER PRIMARY KEY,
    -- Without regard to case, since a pseudonym also names a folder.
    pseudonym TEXT NOT NULL UNIQUE COLLATE NOCASE,
    withdrawn INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE visits (
    id INTEGER PRIMARY KEY,
    participant_id INTEGER NOT NULL REFERENCES participants,
    number INTEGER NOT NULL,
    -- As JSON, with the time that they were entered. An import has neither.
    consent TEXT,
    intake TEXT,
    entered_at TEXT,
    UNIQUE (participant_id, number)
  ) STRICT;

  -- The order in which people began a protocol, from which their group and block order follow.
  CREATE TABLE enrolments (
    protocol TEXT NOT NULL,
    participant_id INTEGER NOT NULL REFERENCES participants,
    place INTEGER NOT NULL,
    PRIMARY KEY (protocol, participant_id)
  ) STRICT;

  -- A later row for a tube replaces an earlier one.
  CREATE TABLE assays (
    id INTEGER PRIMARY KEY,
    tube TEXT NOT NULL,
    cortisol_nmol_per_l REAL NOT NULL
  ) STRICT;
  CREATE INDEX assays_by_tube ON assays (tube);
`;
