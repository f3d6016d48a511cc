import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.dibs.client.Dibs;
import dev.dibs.client.Job;
import dev.dibs.client.Worker;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** The Java worker that the scenarios drive. README.md has its protocol. */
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
    if (settings.path("watched").asBoolean()) {
      watch(worker);
    }
    System.out.println(event("ready"));
    try {
      switch (settings.path("mode").asText()) {
        case "drain" -> {
          long count =
              settings.has("limit")
                  ? worker.drain(seconds(settings.path("limit")))
                  : worker.drain();
          System.out.println(event("drained").put("count", count));
        }
        case "start" -> worker.start();
        default -> worker.run();
      }
    } catch (RuntimeException failure) {
      System.out.println(
          event("raised").put("state", stateOf(worker)).put("failure", "" + worker.failure()));
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static void watch(Worker worker) {
    AtomicReference<String> last = new AtomicReference<>();
    Runnable look =
        () -> {
          String state = stateOf(worker);
          if (!state.equals(last.getAndSet(state))) {
            System.out.println(event("state").put("state", state));
          }
        };
    look.run();
    Executors.newScheduledThreadPool(1).scheduleWithFixedDelay(look, 0, 20, TimeUnit.MILLISECONDS);
  }

  private static String stateOf(Worker worker) {
    return worker.state().name().toLowerCase(Locale.ROOT);
  }

  private static Worker worker(JsonNode settings) {
    Dibs dibs = Dibs.fromEnvironment();
    Worker worker = dibs.worker();
    Map<String, Consumer<JsonNode>> options =
        Map.of(
            "concurrency", value -> worker.concurrency(value.asInt()),
            "prefetch", value -> worker.prefetch(value.asInt()),
            "executor", value -> worker.executor(value.asText()),
            "lease", value -> worker.lease(seconds(value)),
            "grace", value -> worker.grace(seconds(value)),
            "timeout", value -> worker.timeout(seconds(value)));
    options.forEach(
        (name, set) -> {
          if (settings.hasNonNull(name)) {
            set.accept(settings.path(name));
          }
        });
    JsonNode batch = settings.get("batch");
    worker.use(
        (job, next) -> {
          if (batch != null) {
            System.out.println(event("around").put("id", job.id()));
          }
          return next.call();
        });
    for (JsonNode queue : settings.path("queues")) {
      if (batch != null) {
        worker.handleBatch(
            dibs.queue(queue.asText()),
            jobs -> handleBatch(jobs, dibs),
            batch.path("size").asInt(),
            batch.has("wait") ? seconds(batch.path("wait")) : Duration.ZERO);
      } else if (settings.path("typed").asBoolean()) {
        worker.handle(
            dibs.queue(queue.asText(), Typed.class), job -> report(job, job.payload()::n));
      } else {
        worker.handle(dibs.queue(queue.asText()), job -> report(job, () -> handle(job, dibs)));
      }
    }
    return worker;
  }

  private static List<Object> handleBatch(List<Job<JsonNode>> jobs, Dibs dibs) throws Exception {
    System.out.println(event("batch").putPOJO("ids", jobs.stream().map(Job::id).toList()));
    List<Object> results = new ArrayList<>();
    for (Job<JsonNode> job : jobs) {
      try {
        results.add(report(job, () -> handle(job, dibs)));
      } catch (Exception thrown) {
        if (job.payload().path("whole").asBoolean()) {
          throw thrown;
        }
        results.add(thrown);
      }
    }
    return results;
  }

  private static Object handle(Job<JsonNode> job, Dibs dibs) throws Exception {
    boolean isAgain = job.payload().path("once").asBoolean() && job.attempt() > 1;
    return isAgain ? "again" : new Actions(job, dibs, null).act(job.payload());
  }

  private static Object report(Job<?> job, Callable<Object> handler) throws Exception {
    System.out.println(event("start").put("id", job.id()).put("attempt", job.attempt()));
    try {
      return handler.call();
    } finally {
      System.out.println(event("end").put("id", job.id()));
    }
  }

  static ObjectNode event(String name) {
    return JSON.createObjectNode().put("event", name).put("at", System.nanoTime() / 1e6);
  }

  private static Duration seconds(JsonNode text) {
    return Duration.parse("PT" + text.asText());
  }
}
