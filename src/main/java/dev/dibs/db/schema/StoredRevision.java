package dev.dibs.db.schema;

import io.vertx.sqlclient.Row;

/** The revision of the schema that a database has. */
record StoredRevision(int revision, int oldestBuild) {
  static final String QUERY = "select revision, oldest_build from dibs.revision";
  static final StoredRevision NONE = new StoredRevision(0, 0);

  static StoredRevision of(Row row) {
    return new StoredRevision(row.getInteger(0), row.getInteger(1));
  }

  /** A newer schema is never migrated: Flyway would put this build's older functions back. */
  boolean needsMigration() {
    if (oldestBuild > Schema.REVISION) {
      throw new UnusableDatabase(
          "its schema is at revision %d and needs a build of revision %d or newer, but this build is of revision %d. Upgrade Dibs."
              .formatted(revision, oldestBuild, Schema.REVISION));
    }
    return revision < Schema.REVISION;
  }
}
