import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.dibs.client.Dibs;
import dev.dibs.client.Job;
import dev.dibs.client.PermanentError;
import dev.dibs.client.Worker;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Ledger;
import dev.dibs.client.api.Workflows;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** The Java worker that the scenarios drive. Its one argument is its settings, as JSON. */
public final class ScenarioWorker {
  private static final ObjectMapper JSON = new ObjectMapper();

  public record Typed(int n) {}

  public static void main(String[] arguments) throws IOException {
    JsonNode settings = JSON.readTree(arguments[0]);
    if (settings.path("mode").asText().equals("push")) {
      HttpServer http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
      http.createContext("/", worker(settings).pushHandler(settings.path("secret").asText()));
      http.setExecutor(Executors.newCachedThreadPool());
      http.start();
      System.out.println(event("listening").put("port", http.getAddress().getPort()));
      return;
    }
    for (int i = 0; i < settings.path("workers").asInt(1); i++) {
      Worker worker = worker(settings);
      new Thread(() -> work(worker, settings)).start();
    }
  }

  private static void work(Worker worker, JsonNode settings) {
    System.out.println(event("ready"));
    try {
      if (settings.path("mode").asText().equals("drain")) {
        long count =
            settings.has("limit") ? worker.drain(seconds(settings.path("limit"))) : worker.drain();
        System.out.println(event("drained").put("count", count));
      } else {
        worker.run();
      }
    } catch (DibsException failure) {
      System.err.println(failure.getMessage());
      Runtime.getRuntime().halt(1);
    }
  }

  private static Worker worker(JsonNode settings) {
    Dibs dibs = Dibs.fromEnvironment();
    Worker worker = dibs.worker();
    Map<String, Consumer<JsonNode>> options =
        Map.of(
            "concurrency", value -> worker.concurrency(value.asInt()),
            "prefetch", value -> worker.prefetch(value.asInt()),
            "lease", value -> worker.lease(seconds(value)),
            "grace", value -> worker.grace(seconds(value)),
            "timeout", value -> worker.timeout(seconds(value)));
    options.forEach(
        (name, set) -> {
          if (settings.hasNonNull(name)) {
            set.accept(settings.path(name));
          }
        });
    for (JsonNode queue : settings.path("queues")) {
      if (settings.path("typed").asBoolean()) {
        worker.handle(dibs.queue(queue.asText(), Typed.class), job -> started(job).n());
      } else {
        worker.handle(dibs.queue(queue.asText()), ScenarioWorker::handle);
      }
    }
    return worker;
  }

  private static Object handle(Job<JsonNode> job) throws Exception {
    JsonNode payload = started(job);
    if (payload.path("once").asBoolean() && job.attempt() > 1) {
      return "again";
    }
    return switch (payload.path("do").asText()) {
      case "echo" -> payload.get("value");
      case "sleep" -> sleep(job, payload.path("ms").asLong());
      case "hang" -> new CompletableFuture<>().join();
      case "spin" -> spin(payload.path("ms").asLong());
      case "throw" -> throw new IOException(payload.path("message").asText());
      case "odd" -> throw new Error();
      case "permanent" -> throw new PermanentError(payload.path("message").asText());
      case "nan" -> Double.NaN;
      case "cycle" -> cycle();
      case "big" -> "x".repeat(payload.path("bytes").asInt());
      case "snooze" -> job.snooze(Duration.ofHours(1));
      case "steps" -> steps(job);
      case "progress" -> {
        job.progress(payload.path("value"));
        yield null;
      }
      case "follow" -> {
        job.enqueue(new Enqueue(payload.path("queue").asText()).payload(payload.get("value")));
        job.post(
            new Ledger.Post("BTC", Ledger.Side.BUY, new BigDecimal("0.1"))
                .account(payload.path("account").asText())
                .unitPrice(new BigDecimal("3")));
        yield null;
      }
      case "spawn" -> {
        job.spawn(
            new Workflows.Step("child", payload.path("queue").asText())
                .payload(Map.of("do", "echo", "value", 1)));
        yield null;
      }
      default -> throw new PermanentError("no such scenario: " + payload);
    };
  }

  private static <T> T started(Job<T> job) {
    System.out.println(event("start").put("id", job.id()).put("attempt", job.attempt()));
    return job.payload();
  }

  private static String sleep(Job<?> job, long millis) throws InterruptedException {
    try {
      Thread.sleep(millis);
      return "slept";
    } catch (InterruptedException stopped) {
      String reason = job.stopReason().orElseThrow().name().toLowerCase(Locale.ROOT);
      System.out.println(event("signal").put("id", job.id()).put("reason", reason));
      throw stopped;
    }
  }

  private static String spin(long millis) {
    long began = System.nanoTime();
    while (System.nanoTime() - began < millis * 1_000_000) {
      Thread.onSpinWait();
    }
    return "spun";
  }

  private static Map<String, Object> cycle() {
    Map<String, Object> map = new HashMap<>();
    map.put("self", map);
    return map;
  }

  private static int steps(Job<?> job) throws Exception {
    int first =
        job.step(
            "first",
            Integer.class,
            () -> {
              System.out.println(event("step").put("id", job.id()));
              return job.attempt();
            });
    if (job.attempt() == 1) {
      throw new IOException("the first attempt fails after its step");
    }
    return first;
  }

  private static ObjectNode event(String name) {
    return JSON.createObjectNode().put("event", name);
  }

  private static Duration seconds(JsonNode text) {
    return Duration.parse("PT" + text.asText());
  }
}
