package dev.dibs.workflow.recipe;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A worker of the order recipe. Now and then it drops its job: before its work, inside its
 * transaction, or after its remote call.
 */
record ShopWorker(Client dibs, Client points, String databaseUrl, Random random) {
  /** Starts a process with a worker for each queue. They go on until it is killed. */
  static Process spawn(Client dibs, Client points, int seed, List<String> queues) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ShopWorker.class.getName()));
    Stream.of(dibs.port(), points.port(), seed).map(String::valueOf).forEach(command::add);
    command.addAll(queues);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Program.newFolder("shop-").resolve("log").toFile());
    builder.environment().put("DATABASE_URL", Shared.database().url());
    return Program.spawn(builder);
  }

  public static void main(String[] arguments) {
    ShopWorker worker =
        new ShopWorker(
            new Client(Integer.parseInt(arguments[0])),
            new Client(Integer.parseInt(arguments[1])),
            System.getenv("DATABASE_URL"),
            new Random(Integer.parseInt(arguments[2])));
    Race.run(arguments.length - 3, i -> worker.work(arguments[3 + i], () -> false));
  }

  void work(String queue, BooleanSupplier finished) {
    long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    while (!finished.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to finish the orders").isPositive();
      JsonNode jobs;
      do {
        jobs = dibs.call("claim", "queue", queue, "executor", queue, "wait", "400ms").get("jobs");
        jobs.forEach(this::handle);
      } while (!jobs.isEmpty());
    }
  }

  private void handle(JsonNode job) {
    if (dies()) {
      return;
    }
    String receipt = text(job, "receipt");
    JsonNode workflow = job.get("workflow");
    String order = text(workflow.get("input"), "order");
    String item = text(workflow.get("input"), "item");
    String units = text(workflow.get("input"), "units");
    switch ((workflow.has("undo") ? "undo " : "") + text(workflow, "step")) {
      case "stock" -> inSql("select shop.take_stock(?, ?, ?)", receipt, item, units);
      case "order" -> inSql("select shop.create_order(?, ?, ?, ?)", receipt, order, item, units);
      case "points" -> remotely(receipt, "grant/" + order);
      case "undo points" -> remotely(receipt, "revoke/" + order);
      case "undo order" -> inSql("select shop.delete_order(?, ?)", receipt, order);
      case "undo stock" ->
          inSql(
              "select shop.return_stock(?, ?, ?, ?)",
              receipt,
              text(workflow, "outcome"),
              item,
              units);
      default -> throw new AssertionError("an unknown step: " + job);
    }
  }

  /** It runs twice, as it would for a worker that lost the reply to its commit. */
  private void inSql(String call, String receipt, Object... others) {
    Object[] parameters = Stream.concat(Stream.of(receipt), Stream.of(others)).toArray();
    try (Sql session = new Sql(TestDatabase.connect(databaseUrl)).begin()) {
      session.execute(call, parameters);
      if (!dies()) {
        session.commit();
        session.execute(call, parameters);
        session.commit();
      }
    } catch (Sql.Failure e) {
      if (e.sqlState().equals("23514")) {
        end(
            "fail",
            obj("receipt", receipt, "error", "out of stock", "retry", false, "noEffect", true));
      } else {
        assertThat(e).hasMessageContaining("claim_lost");
      }
    }
  }

  private void remotely(String receipt, String path) {
    Reply reply =
        points.sendAsync(path, obj()).completeOnTimeout(null, 150, TimeUnit.MILLISECONDS).join();
    if (dies()) {
      return;
    }
    if (reply == null) {
      end("fail", obj("receipt", receipt, "error", "timed out"));
    } else if (reply.status() == 503) {
      end("fail", obj("receipt", receipt, "error", "refused", "noEffect", true));
    } else {
      end("complete", obj("receipt", receipt));
    }
  }

  private void end(String function, JsonNode request) {
    assertThat(dibs.send(function, request).code()).isIn("", "claim_lost");
  }

  private boolean dies() {
    return random.nextInt(8) == 0;
  }
}
