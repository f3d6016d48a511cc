package dev.dibs.client;

import static dev.dibs.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.dibs.client.StubServer.Answer;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.http.RetryAfter;
import dev.dibs.testing.Background;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The client's HTTP, against a listener that the test answers byte by byte. */
@Timeout(120)
class ConnectionsTest {
  private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\n{\"n\":1}";
  private static final String PASSWORD = "for-the-test";

  private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getByName("127.0.0.1"));
  private final Dibs dibs =
      Dibs.builder()
          .url("http://127.0.0.1:" + listener.getLocalPort() + "/behind/")
          .retryFor(Duration.ZERO)
          .build();
  @TempDir Path folder;

  ConnectionsTest() throws IOException {
    listener.setSoTimeout(60_000);
  }

  @AfterEach
  void closeListener() throws IOException {
    listener.close();
  }

  @Test
  void aConnectionIsReusedUntilItHasBeenIdleForLong() throws Exception {
    var call = call();
    try (Socket first = listener.accept()) {
      assertThat(answer(first, OK))
          .startsWith("POST /behind/tick HTTP/1.1")
          .contains("Accept-Encoding: gzip");
      call.join();
      call = call();
      answer(first, OK);
      call.join();

      // A NAT that has dropped the connection says nothing, and neither does this one from now on.
      Thread.sleep(4100);
      call = call();
      try (Socket second = listener.accept()) {
        answer(second, OK);
        assertThat(call.join()).isEqualTo("{\"n\":1}");
      }
      assertThat(first.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void aConnectionThatTheServerHasClosedIsNotUsed() throws Exception {
    for (int i = 0; i < 2; i++) {
      var call = call();
      try (Socket socket = listener.accept()) {
        answer(socket, OK);
        assertThat(call.join()).isEqualTo("{\"n\":1}");
      }
    }
  }

  /** A stray 429 says that nothing was written, so the next call would be sent a second time. */
  @Test
  void whatCameAfterAReplyIsNotTakenForTheNext() throws Exception {
    var call = call();
    try (Socket first = listener.accept()) {
      answer(first, OK + "HTTP/1.1 429 Too Many Requests\r\nContent-Length: 0\r\n\r\n");
      call.join();
      call = call();
      try (Socket second = listener.accept()) {
        answer(second, OK);
        assertThat(call.join()).isEqualTo("{\"n\":1}");
      }
      assertThat(first.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void aBodyMayComeZippedInChunksOrUntilTheConnectionCloses() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var zip = new GZIPOutputStream(bytes)) {
      zip.write("{\"n\":\"é\"}".getBytes(UTF_8));
    }
    String zipped = bytes.toString(ISO_8859_1);
    var call = call();
    try (Socket socket = listener.accept()) {
      answer(
          socket,
          "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200\r\ntransfer-encoding: Chunked\r\n"
              + "Content-Encoding: gzip\r\n\r\n"
              + ("A;note\r\n" + zipped.substring(0, 10) + "\r\n")
              + (Integer.toHexString(zipped.length() - 10) + "\r\n" + zipped.substring(10) + "\r\n")
              + "0\r\nTrailer: 1\r\n\r\n");
      assertThat(call.join()).isEqualTo("{\"n\":\"é\"}");
      call = call();
      answer(socket, "HTTP/1.0 200 OK\r\n\r\n{}");
    }
    assertThat(call.join()).isEqualTo("{}");
  }

  @ParameterizedTest
  @CsvSource({
    "'SSH-2.0|', is not HTTP",
    "'HTTP/1.1 200 OK|Content-Length: 9||{}', was closed",
    "'HTTP/1.1 200 OK|Content-Length: 99999999999||', is larger",
    "'HTTP/1.1 200 OK|Transfer-Encoding: chunked||zz|', not a number",
  })
  void aBrokenReplyLeavesTheOutcomeUnknown(String reply, String cause) throws Exception {
    var call =
        Background.supply(
            () -> catchThrowableOfType(DibsException.class, () -> dibs.call("tick", Map.of())));
    try (Socket socket = listener.accept()) {
      answer(socket, reply.replace("|", "\r\n"));
    }
    assertThat(call.join().detail()).contains(cause);
    assertThat(call.join().outcomeUnknown()).isTrue();
  }

  @Test
  void anInterruptEndsACallThatWaits() throws Exception {
    CompletableFuture<String> code = new CompletableFuture<>();
    Thread caller =
        new Thread(
            () ->
                code.complete(
                    catchThrowableOfType(DibsException.class, () -> dibs.call("tick", Map.of()))
                        .code()));
    caller.start();
    try (Socket socket = listener.accept()) {
      answer(socket, "");
      caller.interrupt();
      eventually().until(code::isDone);
    }
    assertThat(code).isCompletedWithValue("interrupted");
  }

  @Test
  void aHostMayHaveAnUnderscore() throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 dibs_server\n");
    try (var server = new StubServer((call, number) -> new Answer(200, "{\"n\":1}"))) {
      String url = server.url().replace("127.0.0.1", "dibs_server");
      assertThat(ClientProgram.run(List.of("-Djdk.net.hosts.file=" + hosts), "call", url))
          .isEqualToIgnoringNewLines("{\"n\":1}");
    }
  }

  @Test
  void httpsChecksTheHostsNameAndTheJvmsProxyCarriesBothSchemes() throws Exception {
    Path keys = folder.resolve("keys.p12");
    HttpsServer https = httpsServer(keys);
    int port = https.getAddress().getPort();
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 direct.test other.test\n");
    List<String> options = new ArrayList<>(List.of("-Djdk.net.hosts.file=" + hosts));
    options.add("-Djavax.net.ssl.trustStore=" + keys);
    options.add("-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
    options.add("-Dhttp.nonProxyHosts=direct.test|other.test");
    for (String scheme : List.of("http", "https")) {
      options.add("-D" + scheme + ".proxyHost=127.0.0.1");
      options.add("-D" + scheme + ".proxyPort=" + listener.getLocalPort());
    }
    var printed =
        Background.supply(
            () ->
                ClientProgram.run(
                    options,
                    "call",
                    "https://direct.test:" + port,
                    "https://other.test:" + port,
                    "http://far.test",
                    "https://far.test"));
    try (Socket plain = listener.accept()) {
      assertThat(answer(plain, OK)).startsWith("POST http://far.test/tick HTTP/1.1");
      try (Socket near = listener.accept();
          Socket far = new Socket("127.0.0.1", port)) {
        assertThat(answer(near, "HTTP/1.1 200 OK\r\n\r\n")).startsWith("CONNECT far.test:443 ");
        pipe(near, far);
        pipe(far, near);
        assertThat(printed.join().lines())
            .map(line -> line.replaceFirst(" to https.*", ""))
            .containsExactly("{}", "no secure connection", "{\"n\":1}", "{}");
      }
    } finally {
      https.stop(0);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "120, PT2M",
    "'Sat, 02 Jan 2027 12:00:30 GMT', PT30S",
    "'Sat, 02 Jan 2027 11:00:00 GMT', PT0S",
    "99999999999999999999999, PT1H",
    "1.5,",
    "-1,",
    "soon,",
    "'',",
    "2027-01-02T12:05:00Z,",
    "0, PT0S",
    "'Sun, 02 Jan 2028 12:00:00 GMT', PT1H",
    ",",
  })
  void retryAfterIsWholeSecondsOrADate(@Nullable String header, @Nullable Duration wait) {
    Instant now = Instant.parse("2027-01-02T12:00:00Z");
    assertThat(RetryAfter.parse(header, now, Duration.ofHours(1)).orElse(null)).isEqualTo(wait);
  }

  private CompletableFuture<String> call() {
    return Background.supply(() -> dibs.call("tick", Map.of()).toString());
  }

  /** Reads a request, whose body is {} if it has one, and returns its head. */
  private static String answer(Socket socket, String reply) throws IOException {
    socket.setSoTimeout(60_000);
    var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    StringBuilder head = new StringBuilder();
    for (String line = in.readLine(); !line.isEmpty(); line = in.readLine()) {
      head.append(line).append('\n');
    }
    if (head.toString().startsWith("POST")) {
      assertThat(List.of((char) in.read(), (char) in.read())).containsExactly('{', '}');
    }
    socket.getOutputStream().write(reply.getBytes(ISO_8859_1));
    return head.toString();
  }

  private static void pipe(Socket from, Socket to) {
    new Thread(
            () -> {
              try {
                from.getInputStream().transferTo(to.getOutputStream());
              } catch (IOException closed) {
                // The test is over.
              }
            })
        .start();
  }

  /** Its new certificate, which it writes to the file, is for direct.test and far.test. */
  private static HttpsServer httpsServer(Path keys) throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", keys.toString()));
    String options = "-genkeypair -keyalg EC -dname CN=test -ext san=dns:direct.test,dns:far.test";
    command.addAll(List.of((options + " -storepass " + PASSWORD).split(" ")));
    ScriptTools.succeed(Map.of(), command.toArray(String[]::new));
    KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
    managers.init(
        KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    HttpsServer https = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    https.setHttpsConfigurator(new HttpsConfigurator(context));
    https.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getRequestBody().transferTo(exchange.getResponseBody());
          }
        });
    https.start();
    return https;
  }
}
