package dev.dibs.client.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Makes a POST on the caller's thread, once, and keeps its connection for the next. */
public final class Http {
  /**
   * The most recently used comes first. All clients share them, so that a client that is dropped
   * leaves no connection open for good.
   */
  private static final Deque<Link> IDLE = new ArrayDeque<>();

  private Http() {}

  /**
   * An interrupt ends the call with an IOException, and the thread stays interrupted.
   *
   * @throws ConnectException if nothing was sent; its cause says why
   */
  public static Reply post(
      Endpoint server, String name, Map<String, String> headers, byte[] body, Duration timeout)
      throws IOException {
    Link link = linkTo(server);
    // A socket has no timeout for writing, nor for a whole reply, so a timer closes it instead.
    CompletableFuture<Boolean> inTime = new CompletableFuture<>();
    var unused =
        inTime
            .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
            .whenComplete(
                (done, late) -> {
                  if (late != null) {
                    link.close();
                  }
                });
    boolean reusable = false;
    try {
      connect(link);
      Reply reply = exchange(link, name, headers, body, inTime);
      reusable = reply.keepsAlive() && reply.status() != 413;
      return reply;
    } finally {
      if (inTime.complete(true) && reusable) {
        keep(link);
      } else {
        link.close();
      }
    }
  }

  private static Reply exchange(
      Link link, String name, Map<String, String> headers, byte[] body, CompletableFuture<?> timer)
      throws IOException {
    try {
      return link.post(name, headers, body);
    } catch (IOException e) {
      throw timer.isDone() ? new SocketTimeoutException("it did not come in time") : e;
    }
  }

  private static void connect(Link link) throws ConnectException {
    try {
      if (!link.isConnected()) {
        link.connect();
      }
    } catch (IOException e) {
      throw notSent(e);
    }
  }

  private static Link linkTo(Endpoint server) throws ConnectException {
    for (Link link = takeIdle(server); link != null; link = takeIdle(server)) {
      if (link.isQuiet()) {
        return link;
      }
      link.close();
    }
    try {
      return new Link(server);
    } catch (IOException e) {
      throw notSent(e);
    }
  }

  /** Idle time is judged here and not by a timer, which would be late in a process that froze. */
  private static synchronized @Nullable Link takeIdle(Endpoint server) {
    while (!IDLE.isEmpty() && IDLE.getLast().hasBeenIdleTooLong()) {
      IDLE.removeLast().close();
    }
    for (Iterator<Link> links = IDLE.iterator(); links.hasNext(); ) {
      Link link = links.next();
      if (link.leadsTo(server)) {
        links.remove();
        return link;
      }
    }
    return null;
  }

  private static synchronized void keep(Link link) {
    IDLE.addFirst(link);
  }

  private static ConnectException notSent(IOException cause) {
    ConnectException failure = new ConnectException(cause.getMessage());
    failure.initCause(cause);
    return failure;
  }
}
