package dev.dibs.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.cli.output.Failure;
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
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/**
 * A command's input file. It is read from a copy, so that a pipe can be read twice and what was
 * checked is what is sent.
 *
 * @param start the length of its byte-order mark
 */
public record TextFile(String name, ScratchFile copy, Charset charset, int start)
    implements Closeable {

  /** Opens a path, or standard input for "-". A byte-order mark overrules the charset. */
  public static TextFile open(String path, InputStream standardInput, Charset charset)
      throws IOException {
    ScratchFile copy = new ScratchFile();
    try (InputStream source = path.equals("-") ? standardInput : openPath(path)) {
      source.transferTo(copy.out());
      String name = path.equals("-") ? "standard input" : path;
      ByteOrderMark mark =
          BOMInputStream.builder()
              .setInputStream(copy.readFrom(0))
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get()
              .getBOM();
      TextFile file =
          mark == null
              ? new TextFile(name, copy, charset, 0)
              : new TextFile(name, copy, Charset.forName(mark.getCharsetName()), mark.length());
      file.decode();
      return file;
    } catch (IOException | RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  /** The text from its start, after any byte-order mark. */
  public Reader reader() throws IOException {
    return new InputStreamReader(copy.readFrom(start), charset.newDecoder());
  }

  public String text() throws IOException {
    return IOUtils.toString(reader());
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

  /** Reads all of it once, so that a stray byte stops the command before it has done anything. */
  private void decode() throws IOException {
    String magic = new String(copy.readFrom(0).readNBytes(4), ISO_8859_1);
    if (magic.equals("PK\3\4") || magic.equals("\u00D0\u00CF\u0011\u00E0")) {
      throw Failure.badInput(
          name + " is a workbook or an archive, not text. Save it as CSV, or unpack it.");
    }
    try (Reader reader = reader()) {
      // UTF-16 with no mark passes for UTF-8, with a NUL beside each letter.
      if (charset.equals(UTF_8) && magic.contains("\0")) {
        throw new CharacterCodingException();
      }
      reader.transferTo(Writer.nullWriter());
    } catch (CharacterCodingException e) {
      throw Failure.badInput(
          "%s is not %s text. Name its encoding with --encoding: windows-1252 is what Excel saves in western countries."
              .formatted(name, charset.name()));
    }
  }
}
