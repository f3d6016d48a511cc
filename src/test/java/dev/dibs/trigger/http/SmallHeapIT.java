package dev.dibs.trigger.http;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SmallHeapIT {
  private static final int ALMOST_FIVE_MIB = 5_000_000;
  private static final Instance SERVER =
      Program.on(Shared.database()).env("DIBS_TICK", "off").flag("-Xmx128m").start();

  private final TestQueue queue = TestQueue.on(SERVER);

  @AfterAll
  static void stop() {
    SERVER.close();
  }

  @AfterEach
  void itStillServes() {
    String id = queue.enqueue();
    assertThat(ids(queue.jobs())).containsExactly(id);
    assertThat(SERVER.log()).doesNotContain("OutOfMemoryError", "StackOverflowError");
  }

  @Test
  void aHugeDeclaredBodyIsRefusedBeforeAnyOfItIsSent() throws IOException {
    try (Socket socket = post("Content-Length: 2000000000")) {
      assertThat(statusLine(socket)).startsWith("HTTP/1.1 413");
    }
  }

  @Test
  void aChunkedBodyIsRefusedOnceItPassesTheLimit() throws IOException {
    try (Socket socket = post("Transfer-Encoding: chunked")) {
      for (int mebibytes = 0; mebibytes < 5; mebibytes++) {
        socket
            .getOutputStream()
            .write(("100000\r\n" + " ".repeat(1 << 20) + "\r\n").getBytes(UTF_8));
      }
      socket.getOutputStream().write("1\r\n \r\n".getBytes(UTF_8));
      assertThat(statusLine(socket)).startsWith("HTTP/1.1 413");
    }
  }

  @Test
  void millionsOfLevelsOfNestingAreRefused() {
    String nest = "[".repeat(ALMOST_FIVE_MIB / 2) + "]".repeat(ALMOST_FIVE_MIB / 2);
    SERVER.send("enqueue", queue.request("payload", raw(nest))).assertInvalid("payload");
    SERVER.send("enqueue", queue.request("unknown", raw(nest))).assertInvalid("unknown");
    SERVER.send("enqueue", nest).assertInvalid();
  }

  @Test
  void hundredsOfThousandsOfItemsAreRefused() {
    String item = "{\"queue\":\"q\"}";
    String items = "[" + (item + ",").repeat(ALMOST_FIVE_MIB / 14) + item + "]";
    SERVER.send("enqueue-batch", "jobs", raw(items)).assertInvalid("jobs");
    String receipts = "[" + "\"r\",".repeat(ALMOST_FIVE_MIB / 4) + "\"r\"]";
    SERVER.send("heartbeat", "receipts", raw(receipts)).assertInvalid("receipts");
  }

  @Test
  void millionsOfDigitsAreRefusedWithoutBeingParsedOrEchoed() {
    String digits = "9".repeat(ALMOST_FIVE_MIB);
    for (JsonNode request :
        List.of(
            queue.request("priority", raw(digits)),
            queue.request("delay", raw(digits)),
            queue.request("delay", digits + "s"),
            queue.request("runAt", digits),
            queue.request(digits, 1))) {
      assertThat(SERVER.send("enqueue", request).assertInvalid()).hasSizeLessThan(1000);
    }
  }

  @Test
  void twoOfTheDensestWorkflowsStartAtOnceInEightyMebibytes() {
    List<String> names = IntStream.range(0, 1000).mapToObj(String::valueOf).toList();
    JsonNode steps =
        arrayOf(
            1000, i -> obj("name", names.get(i), "queue", "dense", "needs", names.subList(0, i)));
    try (TestDatabase database = TestDatabase.create();
        Instance small = Program.on(database).flag("-Xmx80m").start()) {
      Race.run(2, i -> small.call("start-workflow", "name", "dense", "steps", steps));
      assertThat(small.call("list-workflows").get("workflows")).hasSize(2);
    }
  }

  private static Socket post(String header) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), SERVER.port());
    socket.setSoTimeout(30_000);
    String head = "POST /enqueue HTTP/1.1\r\nHost: localhost\r\n" + header + "\r\n\r\n";
    socket.getOutputStream().write(head.getBytes(UTF_8));
    return socket;
  }

  private static String statusLine(Socket socket) throws IOException {
    return new String(socket.getInputStream().readNBytes(12), UTF_8);
  }
}
