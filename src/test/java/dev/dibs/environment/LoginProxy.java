package dev.dibs.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** A proxy on loopback that reads each start-up message, and answers it or passes it on. */
final class LoginProxy implements AutoCloseable {
  private static final int PROTOCOL_3 = 3 << 16;

  /** What to do with a connection. */
  sealed interface Answer {}

  /** Passes it on to the database, with more start-up settings: "name\0value\0". */
  record Pass(String settings) implements Answer {}

  /** Sends these bytes, and then closes or stays silent. */
  record Say(String bytes, boolean closes) implements Answer {}

  static final Answer PASS = new Pass("");
  static final Answer READ_ONLY = new Pass("default_transaction_read_only\0on\0");
  static final Answer SILENCE = new Say("", false);
  static final Answer SILENCE_AFTER_LOGIN = new Say(message('R', "\0\0\0\0"), false);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> callers = ConcurrentHashMap.newKeySet();
  private final Login database;
  private final ServerSocket listener;
  private volatile Function<String, Answer> rule = startUp -> PASS;

  LoginProxy(Login database) {
    this.database = database;
    try {
      listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    var unused = threads.submit(this::listen);
  }

  static Answer fatal(String state, String text) {
    return new Say(message('E', "SFATAL\0C" + state + "\0M" + text + "\0\0"), true);
  }

  int port() {
    return listener.getLocalPort();
  }

  String url() {
    return database.throughLoopback(port()).url();
  }

  int connections() {
    return callers.size();
  }

  /** For new connections, by the text of their start-up message. The open ones stay. */
  void answer(Function<String, Answer> byStartUp) {
    rule = byStartUp;
  }

  /** Cuts the open connections too. */
  void become(Answer answer) throws IOException {
    answer(startUp -> answer);
    for (Socket caller : callers) {
      caller.close();
    }
  }

  private Void listen() throws IOException {
    while (true) {
      Socket caller = listener.accept();
      callers.add(caller);
      var unused = threads.submit(() -> serve(caller));
    }
  }

  private Void serve(Socket caller) throws IOException {
    try (caller) {
      var in = new DataInputStream(caller.getInputStream());
      int length = in.readInt();
      while (in.readInt() != PROTOCOL_3) {
        caller.getOutputStream().write('N');
        length = in.readInt();
      }
      String startUp = new String(in.readNBytes(length - 8), ISO_8859_1);
      Answer answer = rule.apply(startUp);
      if (answer instanceof Pass pass) {
        relay(caller, startUp.substring(0, startUp.length() - 1) + pass.settings() + "\0");
      } else if (answer instanceof Say say) {
        caller.getOutputStream().write(say.bytes().getBytes(ISO_8859_1));
        if (!say.closes()) {
          in.transferTo(OutputStream.nullOutputStream());
        }
      }
      return null;
    } finally {
      callers.remove(caller);
    }
  }

  private void relay(Socket caller, String startUp) throws IOException {
    try (Socket server = new Socket(database.host(), database.port())) {
      String first = int32(8 + startUp.length()) + int32(PROTOCOL_3) + startUp;
      server.getOutputStream().write(first.getBytes(ISO_8859_1));
      var unused = threads.submit(() -> copy(server, caller));
      copy(caller, server);
    }
  }

  private static Void copy(Socket from, Socket to) throws IOException {
    try (to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
      return null;
    }
  }

  private static String message(char type, String body) {
    return type + int32(4 + body.length()) + body;
  }

  private static String int32(int value) {
    return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    become(SILENCE);
    threads.shutdownNow();
  }
}
