import type { Database } from 'better-sqlite3';
import type { VersionFacts } from '#core/quality/preflight.ts';

/** Numbers a protocol's definitions in order of first use in a real session. A stored version is immutable. */
export class VersionStore {
  constructor(private readonly database: Database) {}

  /** Returns the version of `design`, or the next version if it is not stored. */
  find(protocol: string, design: string): VersionFacts {
    const { own: existingVersion, latest } = this.database
      .prepare<[string, string], { own: number | null; latest: number }>(
        `SELECT max(iif(design = ?, version, NULL)) AS own, coalesce(max(version), 0) AS latest
         FROM protocol_versions WHERE protocol = ?`,
      )
      .get(design, protocol)!;
    return { version: existingVersion ?? latest + 1, latest };
  }

  freeze(protocol: string, version: number, design: string): void {
    this.database.prepare('INSERT OR IGNORE INTO protocol_versions VALUES (?, ?, ?)').run(protocol, version, design);
  }
}
