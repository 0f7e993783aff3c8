export const VERSION_TABLES = `
  -- Each design of a protocol that a real session has run, as JSON, with its questionnaires.
  CREATE TABLE protocol_versions (
    protocol TEXT NOT NULL,
    version INTEGER NOT NULL,
    design TEXT NOT NULL,
    PRIMARY KEY (protocol, version)
  ) STRICT;
`;
