package dev.dibs.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.CharsetDetector;
import com.ibm.icu.text.CharsetMatch;
import dev.dibs.cli.output.Failure;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * A command's input file. It is read from a copy, so that a pipe can be read twice and what was
 * checked is what is sent.
 */
public final class TextFile implements Closeable {
  /** What Excel saves in western countries. The field also puts it in the native image. */
  public static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

  private static final int TELLING_BYTES = 32;

  /** The library gives any text 10 as UTF-16, and 10 more for each Latin letter that fits. */
  private static final int LIKELY = 20;

  private final String name;
  private final ScratchFile copy;
  private final Charset charset;
  private final boolean guessed;

  private TextFile(String name, ScratchFile copy, Charset charset, boolean guessed) {
    this.guessed = guessed;
    this.name = name;
    this.copy = copy;
    this.charset = charset;
  }

  /**
   * Opens a path, or standard input for "-", in the first of the charsets that fits all of it.
   * UTF-16 is recognised whatever they are.
   */
  public static TextFile open(String path, InputStream standardInput, List<Charset> charsets)
      throws IOException {
    String name = path.equals("-") ? "standard input" : path;
    ScratchFile copy = new ScratchFile();
    try {
      try (InputStream source = path.equals("-") ? standardInput : openPath(path)) {
        source.transferTo(copy.out());
      }
      Charset charset = firstThatFits(name, copy, charsets);
      return new TextFile(name, copy, charset, charsets.indexOf(charset) > 0);
    } catch (IOException | RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  public String name() {
    return name;
  }

  public Charset charset() {
    return charset;
  }

  /** Whether the charset is only what was left, once the first choice did not fit. */
  public boolean isGuessed() {
    return guessed;
  }

  /** The text from its start, after any byte-order mark. */
  public Reader reader() throws IOException {
    Reader reader = new BufferedReader(new InputStreamReader(copy.readFrom(0), charset));
    reader.mark(1);
    if (reader.read() != '\uFEFF') {
      reader.reset();
    }
    return reader;
  }

  public boolean endsWithLineBreak() throws IOException {
    try (InputStream end = copy.readFrom(Math.max(0, copy.size() - 2))) {
      String last = new String(end.readAllBytes(), UTF_8).replace("\0", "");
      return last.endsWith("\n") || last.endsWith("\r");
    }
  }

  @Override
  public void close() throws IOException {
    copy.close();
  }

  private static InputStream openPath(String path) throws IOException {
    try {
      if (Files.isDirectory(Path.of(path))) {
        throw Failure.badInput(path + " is a folder, not a file");
      }
      return Files.newInputStream(Path.of(path));
    } catch (NoSuchFileException | InvalidPathException e) {
      throw Failure.badInput("there is no file " + path);
    } catch (AccessDeniedException e) {
      throw Failure.badInput("no permission to read " + path);
    }
  }

  private static Charset firstThatFits(String name, ScratchFile copy, List<Charset> charsets)
      throws IOException {
    byte[] start;
    try (InputStream in = copy.readFrom(0)) {
      start = in.readNBytes(TELLING_BYTES);
    }
    String magic = new String(start, ISO_8859_1);
    if (magic.startsWith("PK\3\4") || magic.startsWith("\u00D0\u00CF\u0011\u00E0")) {
      throw Failure.badInput(
          name + " is a workbook or an archive, not text. Save it as CSV, or unpack it.");
    }
    List<Charset> candidates = candidates(start, charsets);
    for (Charset charset : candidates) {
      try (Reader strict = new InputStreamReader(copy.readFrom(0), charset.newDecoder())) {
        strict.transferTo(Writer.nullWriter());
        return charset;
      } catch (CharacterCodingException doesNotFit) {
        // The next one may.
      }
    }
    String tried = String.join(" or ", candidates.stream().map(Charset::name).toList());
    throw Failure.badInput(name + " is not " + tried + " text. Name its encoding with --encoding.");
  }

  /**
   * The library tells UTF-16, with or without its mark. It cannot tell UTF-8 from Windows-1252: it
   * prefers the latter for English with one accent, and accepts bytes that UTF-8 forbids.
   */
  private static List<Charset> candidates(byte[] start, List<Charset> charsets) {
    for (CharsetMatch match : new CharsetDetector().setText(start).detectAll()) {
      if (match.getName().startsWith("UTF-16") && match.getConfidence() >= LIKELY) {
        return List.of(Charset.forName(match.getName()));
      }
    }
    return new String(start, UTF_8).startsWith("\uFEFF") ? List.of(UTF_8) : charsets;
  }
}
