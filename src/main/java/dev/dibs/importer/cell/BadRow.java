package dev.dibs.importer.cell;

/** Why a row cannot be imported. Whoever catches it knows the row's number. */
public final class BadRow extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;

  public BadRow(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
