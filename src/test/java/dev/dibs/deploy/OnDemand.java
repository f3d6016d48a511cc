package dev.dibs.deploy;

import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.LoopbackProxy;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A serverless platform in small: a connection starts the program, and idleness stops it. */
final class OnDemand implements AutoCloseable {
  private final ScheduledExecutorService scaler = Executors.newSingleThreadScheduledExecutor();
  private final LoopbackProxy socket = new LoopbackProxy(this::activate);
  private final Program program;
  private @Nullable Instance running;
  private int starts;

  OnDemand(Program program) {
    this.program = program;
    scaler.scheduleWithFixedDelay(this::stopIfIdle, 0, 100, TimeUnit.MILLISECONDS);
  }

  int port() {
    return socket.port();
  }

  synchronized boolean isAtZero() {
    return running == null;
  }

  synchronized int starts() {
    return starts;
  }

  private synchronized InetSocketAddress activate() {
    if (running == null) {
      running = program.start();
      starts++;
    }
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), running.port());
  }

  private synchronized void stopIfIdle() {
    if (running != null && socket.openConnections() == 0) {
      running.stop();
      running = null;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    scaler.shutdown();
    socket.close();
    if (running != null) {
      running.close();
    }
  }
}
