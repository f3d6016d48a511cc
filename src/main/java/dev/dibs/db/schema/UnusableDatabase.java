package dev.dibs.db.schema;

/** Something about the database that only its operator can mend. */
final class UnusableDatabase extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnusableDatabase(String reason) {
    super(reason);
  }
}
