package dev.dibs.fault.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A loopback proxy that follows PostgreSQL's protocol far enough to cut a connection on either side
 * of a commit. A statement outside BEGIN runs at the Execute message and commits at the Sync.
 */
public final class CuttingProxy implements AutoCloseable {
  public enum Moment {
    /** The statement has run to its end, and the server never gets the Sync. */
    BEFORE_COMMIT,
    /** The server has committed, and the client gets none of the reply. */
    AFTER_COMMIT
  }

  public record Cut(Moment moment, String function) {
    /** Whether the statement is one for the calls of many workers. */
    public boolean isShared() {
      return function.matches(".*_(shared|together)");
    }
  }

  private interface Pump {
    void run() throws IOException;
  }

  /** The calls that move jobs. Polls outnumber them, and would take most of the cuts. */
  private static final Pattern FUNCTION =
      Pattern.compile(
          "dibs\\.((?:add_|enqueue|claim_|complete|fail|end_claims|start|cancel|reap|checkpoint|signal)\\w*)\\(");

  private static final byte[] EMPTY = {};

  private final ServerSocket listener;
  private final IntSupplier serverPort;
  private final Queue<Cut> cuts = new ConcurrentLinkedQueue<>();
  private volatile Function<String, Optional<Cut>> plan = function -> Optional.empty();

  public CuttingProxy(IntSupplier serverPort) {
    this.serverPort = serverPort;
    try {
      listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    pump(this::accept, listener);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** The plan is asked at each call that moves jobs, with the name of its function. */
  public void cutWhen(Function<String, Optional<Cut>> newPlan) {
    plan = newPlan;
  }

  public Queue<Cut> cuts() {
    return cuts;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      pump(() -> new Link(client).fromClient(), client);
    }
  }

  private static void pump(Pump pump, AutoCloseable end) {
    Thread thread =
        new Thread(
            () -> {
              try (end) {
                pump.run();
              } catch (Exception closed) {
                // Closing this end passes a broken connection on to the other.
              }
            },
            "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  /** One end of a link. After the first, each message is a type, a length and a body. */
  private record End(DataInputStream in, DataOutputStream out) {
    static End of(Socket socket) throws IOException {
      socket.setTcpNoDelay(true);
      return new End(
          new DataInputStream(new BufferedInputStream(socket.getInputStream(), 65536)),
          new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 65536)));
    }

    byte[] readBody() throws IOException {
      byte[] body = new byte[in.readInt() - 4];
      in.readFully(body);
      return body;
    }

    void writeBody(byte[] body) throws IOException {
      out.writeInt(body.length + 4);
      out.write(body);
    }

    void write(int type, byte[] body) throws IOException {
      out.writeByte(type);
      writeBody(body);
    }

    void flushIfIdle(End source) throws IOException {
      if (source.in.available() == 0) {
        out.flush();
      }
    }
  }

  private final class Link {
    private final Socket clientSocket;
    private final Map<String, String> functionsByStatement = new HashMap<>();
    private final AtomicInteger unanswered = new AtomicInteger(1);
    private volatile boolean inTransaction;
    private volatile @Nullable Cut cut;

    Link(Socket clientSocket) {
      this.clientSocket = clientSocket;
    }

    void fromClient() throws IOException {
      try (Socket serverSocket =
          new Socket(InetAddress.getLoopbackAddress(), serverPort.getAsInt())) {
        End client = End.of(clientSocket);
        End server = End.of(serverSocket);
        server.writeBody(client.readBody());
        pump(() -> fromServer(server, client), clientSocket);
        while (true) {
          server.flushIfIdle(client);
          int type = client.in().readByte();
          byte[] body = client.readBody();
          note(type, body);
          Cut due = cut;
          if (type == 'S' && due != null && due.moment() == Moment.BEFORE_COMMIT) {
            // A Flush makes the server answer without committing. Nothing may follow it.
            server.write('H', EMPTY);
            server.out().flush();
            client.in().transferTo(OutputStream.nullOutputStream());
            return;
          }
          server.write(type, body);
        }
      }
    }

    private void note(int type, byte[] body) {
      if (type == 'S' || type == 'Q') {
        unanswered.incrementAndGet();
      } else if (type == 'P') {
        Matcher call = FUNCTION.matcher(string(body, 1));
        functionsByStatement.put(string(body, 0), call.find() ? call.group(1) : "");
      } else if (type == 'B' && cut == null && unanswered.get() == 0 && !inTransaction) {
        String function = functionsByStatement.getOrDefault(string(body, 1), "");
        if (!function.isEmpty()) {
          cut = plan.apply(function).orElse(null);
        }
      }
    }

    private void fromServer(End server, End client) throws IOException {
      while (true) {
        client.flushIfIdle(server);
        int type = server.in().readByte();
        byte[] body = server.readBody();
        Cut due = cut;
        if (due == null) {
          if (type == 'Z') {
            inTransaction = body[0] != 'I';
            unanswered.decrementAndGet();
          }
          client.write(type, body);
        } else if (type == 'E') {
          return;
        } else if (type == (due.moment() == Moment.BEFORE_COMMIT ? 'C' : 'Z')) {
          cuts.add(due);
          return;
        }
      }
    }

    /** The nth of the zero-terminated strings that start a body. */
    private static String string(byte[] body, int index) {
      int start = 0;
      for (int end = 0, found = 0; ; end++) {
        if (body[end] == 0) {
          if (found++ == index) {
            return new String(body, start, end - start, UTF_8);
          }
          start = end + 1;
        }
      }
    }
  }
}
