package dev.dibs.junit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.Stream;

/** The server's jar as a process, with its embedded PostgreSQL in a temporary folder. */
final class AsProcess {
  private static final Duration LONGEST_START = Duration.ofMinutes(3);

  private AsProcess() {}

  static DibsServer start(Path jar, String key) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("dibs-");
    // Under root, the embedded server runs as another user.
    folder.toFile().setExecutable(true, false);
    Path log = folder.resolve("dibs.log");
    int port = freePort();
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder command =
        new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-jar", jar.toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // The application's own settings must never lead this server to a real database.
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(name -> name.matches("DATABASE_URL|(DIBS|QUARKUS)_.*"));
    environment.put("PORT", String.valueOf(port));
    environment.put("DIBS_API_KEYS", key + ":admin");
    Process process = command.start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(process, folder)));

    String url = "http://127.0.0.1:" + port;
    Instant deadline = Instant.now().plus(LONGEST_START);
    while (!isReady(url)) {
      if (!process.isAlive() || Instant.now().isAfter(deadline)) {
        process.destroy();
        throw new IOException(Files.readString(log));
      }
      Thread.sleep(200);
    }
    URI database = URI.create(Files.readString(folder.resolve(".dibs/database-url")).strip());
    String login = database.getRawUserInfo().replace(":", "&password=");
    return new DibsServer(
        url,
        key,
        "jdbc:postgresql://%s:%d%s?user=%s"
            .formatted(database.getHost(), database.getPort(), database.getRawPath(), login));
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static boolean isReady(String url) {
    try {
      var request =
          (HttpURLConnection)
              URI.create(url + "/q/health/ready").toURL().openConnection(Proxy.NO_PROXY);
      request.setReadTimeout(10_000);
      return request.getResponseCode() == 200;
    } catch (IOException notYet) {
      return false;
    }
  }

  private static void remove(Process process, Path folder) {
    process.destroy();
    process.onExit().join();
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
