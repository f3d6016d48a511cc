package dev.dibs.cli.csv.plan;

import dev.dibs.cli.csv.sheet.Column;

/** What an import has to say besides its trades. */
public interface Remarks {
  /** A note that is given twice is said once. */
  void note(String text);

  /** A column that no field names, but that was read after all. */
  void used(Column column);

  void skipped(long row, String what);
}
