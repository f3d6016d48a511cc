package dev.dibs.cli.output;

import java.util.Locale;

/** A progress bar on standard error, drawn only for a person. */
public final class Progress implements AutoCloseable {
  private static final int WIDTH = 30;

  private final Terminal terminal;
  private final String label;
  private final long total;
  private long done;
  private int drawnLength;

  public Progress(Terminal terminal, String label, long total) {
    this.terminal = terminal;
    this.label = label;
    this.total = total;
  }

  public void advance(long items) {
    // The total may have been counted a while ago.
    done = Math.min(total, done + items);
    if (terminal.interactive() && total > 0) {
      int filled = (int) (WIDTH * done / total);
      String bar = "#".repeat(filled) + "-".repeat(WIDTH - filled);
      String line =
          String.format(
              Locale.ROOT,
              "%s [%s] %3d%%  %,d of %,d",
              label,
              bar,
              100 * done / total,
              done,
              total);
      drawnLength = line.length();
      terminal.err().print("\r" + line);
      terminal.err().flush();
    }
  }

  @Override
  public void close() {
    if (drawnLength > 0) {
      terminal.err().print("\r" + " ".repeat(drawnLength) + "\r");
      terminal.err().flush();
    }
  }
}
