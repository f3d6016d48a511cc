package dev.dibs.cli.process;

import dev.dibs.cli.call.Pause;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

/** Drains one output of a child, so that it never blocks, and keeps its end. */
final class Capture implements Runnable {
  private final InputStream source;
  private final OutputStream echo;
  private final int limit;

  private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
  private final CountDownLatch ended = new CountDownLatch(1);
  private long totalBytes;

  Capture(InputStream source, int limit, OutputStream echo) {
    this.source = source;
    this.limit = limit;
    this.echo = echo;
  }

  @Override
  public void run() {
    byte[] buffer = new byte[8192];
    try (source) {
      for (int count = source.read(buffer); count >= 0; count = source.read(buffer)) {
        keep(buffer, count);
        echo.write(buffer, 0, count);
        echo.flush();
      }
    } catch (IOException closedWithTheProcess) {
      // What was read until then is all there is.
    } finally {
      ended.countDown();
    }
  }

  void awaitEnd(Duration patience) {
    Pause.until(ended, patience);
  }

  synchronized long totalBytes() {
    return totalBytes;
  }

  synchronized byte[] bytes() {
    byte[] bytes = kept.toByteArray();
    return Arrays.copyOfRange(bytes, Math.max(0, bytes.length - limit), bytes.length);
  }

  private synchronized void keep(byte[] buffer, int count) {
    totalBytes += count;
    if (kept.size() > 2 * limit) {
      byte[] end = bytes();
      kept.reset();
      kept.writeBytes(end);
    }
    kept.write(buffer, 0, count);
  }
}
