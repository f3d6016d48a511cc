package dev.dibs.cli.input;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/**
 * A private temporary file, written once and read many times. Not even kill -9 leaves it behind.
 */
public final class ScratchFile implements Closeable {
  private static final int BUFFER_BYTES = 1 << 16;

  private final FileChannel channel;
  private final OutputStream out;

  public ScratchFile() throws IOException {
    channel = FileChannel.open(Files.createTempFile("dibs-", ".tmp"), READ, WRITE, DELETE_ON_CLOSE);
    out = new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES);
  }

  /** Appends to the file. It closes with the file. */
  public OutputStream out() {
    return out;
  }

  public long size() throws IOException {
    out.flush();
    return channel.size();
  }

  /** A stream with a position of its own. Closing it leaves the file open. */
  public InputStream readFrom(long offset) throws IOException {
    out.flush();
    InputStream unbuffered =
        new InputStream() {
          private long position = offset;

          @Override
          public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
          }

          @Override
          public int read(byte[] into, int start, int length) throws IOException {
            int count = channel.read(ByteBuffer.wrap(into, start, length), position);
            position += Math.max(count, 0);
            return count;
          }
        };
    return new BufferedInputStream(unbuffered, BUFFER_BYTES);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
