package dev.dibs.importer.read;

/** What an import has to say besides its trades. */
public interface Remarks {
  /** A note that is given twice is said once. */
  void note(String text);

  void skipped(long row, String what);
}
