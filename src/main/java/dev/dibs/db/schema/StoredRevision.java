package dev.dibs.db.schema;

import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;

/** The revision of the schema that a database has. */
record StoredRevision(int revision, int oldestBuild) {
  static final String QUERY =
      "select revision, oldest_build, current_setting('transaction_read_only')::boolean from dibs.revision";
  static final StoredRevision NONE = new StoredRevision(0, 0);

  static StoredRevision of(RowSet<Row> rows) {
    if (rows.size() == 0) {
      return NONE;
    }
    Row row = rows.iterator().next();
    return new StoredRevision(row.getInteger(0), row.getInteger(1));
  }

  boolean canBeServed() {
    return oldestBuild <= Schema.REVISION && revision >= Schema.REVISION;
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
