package dev.dibs.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.jspecify.annotations.Nullable;

/**
 * A command's input file. It is read from a copy, so that a pipe can be read twice and what was
 * checked is what is sent.
 */
public final class TextFile implements Closeable {
  /** What Excel saves in western countries. The field also puts it in the native image. */
  public static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

  private final String name;
  private final ScratchFile copy;
  private final Charset charset;

  private TextFile(String name, ScratchFile copy, Charset charset) {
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
      return new TextFile(name, copy, firstThatFits(name, copy, charsets));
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
    String start;
    try (InputStream in = copy.readFrom(0)) {
      start = new String(in.readNBytes(4), ISO_8859_1);
    }
    if (start.equals("PK\3\4") || start.equals("\u00D0\u00CF\u0011\u00E0")) {
      throw Failure.badInput(
          name + " is a workbook or an archive, not text. Save it as CSV, or unpack it.");
    }
    Charset declared = declaredBy(start);
    List<Charset> candidates = declared == null ? charsets : List.of(declared);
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

  /** A byte-order mark settles it, and so does the zero half of a first letter in UTF-16. */
  private static @Nullable Charset declaredBy(String start) {
    if (start.startsWith("\u00EF\u00BB\u00BF")) {
      return UTF_8;
    } else if (start.startsWith("\u00FF\u00FE") || start.startsWith("\u00FE\u00FF")) {
      return UTF_16;
    }
    int zero = start.indexOf('\0');
    return zero == 0 ? UTF_16BE : zero == 1 ? UTF_16LE : null;
  }
}
