package dev.dibs.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * The standard streams. Results go to standard output and everything else to standard error, as
 * UTF-8 whatever the locale.
 *
 * @param interactive whether a person is watching, so that a progress bar is welcome
 */
public record Terminal(InputStream in, PrintStream out, PrintStream err, boolean interactive) {
  private static final int QUOTED_LENGTH = 60;

  public static Terminal system() {
    return new Terminal(
        System.in,
        new PrintStream(System.out, true, UTF_8),
        new PrintStream(System.err, true, UTF_8),
        standardErrorIsTerminal());
  }

  public void print(String text) {
    out.println(printableLines(text));
  }

  public void print(JsonNode value) {
    out.println(JsonTrees.pretty(value));
  }

  public void note(String text) {
    err.println(printableLines(text));
  }

  /** One line in which users' text can neither move the cursor nor reorder what is around it. */
  public static String printable(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean reorders = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
      if (c == '\n') {
        safe.append("\\n");
      } else if (Character.isISOControl(c) || reorders) {
        safe.append(String.format(Locale.ROOT, "\\u%04x", (int) c));
      } else {
        safe.append(c);
      }
    }
    return safe.toString();
  }

  public static String shorten(String text, int length) {
    return text.codePointCount(0, text.length()) <= length
        ? text
        : text.substring(0, text.offsetByCodePoints(0, length - 1)) + "…";
  }

  /** A user's value, for use in a message. */
  public static String quote(String text) {
    return '"' + printable(shorten(text, QUOTED_LENGTH)) + '"';
  }

  /** "1 job", "1,200 jobs". */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  private static String printableLines(String text) {
    return String.join(System.lineSeparator(), text.lines().map(Terminal::printable).toList());
  }

  /** Linux can tell. Java's console, the next best thing, knows only of input and output. */
  @SuppressWarnings("SystemConsoleNull") // At worst, Java 22 to 24 draw a bar into a pipe.
  private static boolean standardErrorIsTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException notLinux) {
      return System.console() != null;
    }
  }
}
