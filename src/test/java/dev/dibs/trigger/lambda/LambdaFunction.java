package dev.dibs.trigger.lambda;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Program;
import dev.dibs.trigger.lambda.RuntimeApi.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One execution environment of the function that the build made. */
final class LambdaFunction implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static @Nullable FunctionZip unpacked;

  private final RuntimeApi api = new RuntimeApi();
  private final Path log = Program.newFolder("lambda-").resolve("output.log");
  private final Process process;

  private LambdaFunction(Map<String, String> settings) {
    process =
        Program.spawn(
            zip().command(api, settings).redirectErrorStream(true).redirectOutput(log.toFile()));
  }

  static LambdaFunction start(Map<String, String> settings) {
    return Cleanup.atExit(new LambdaFunction(settings));
  }

  static synchronized FunctionZip zip() {
    if (unpacked == null) {
      unpacked = FunctionZip.unpack(FunctionZip.built());
    }
    return unpacked;
  }

  /** A direct call that must succeed. */
  JsonNode call(String function, Object... namesAndValues) {
    JsonNode reply = invoke(LambdaEvents.direct(function, obj(namesAndValues))).response();
    assertThat(reply.has("code")).as("%s", reply).isFalse();
    return reply;
  }

  /** Claims all that the queue has. */
  List<JsonNode> jobsIn(String queue) {
    return Trees.list(call("claim", "queue", queue, "executor", queue, "limit", 100).get("jobs"));
  }

  Outcome invoke(Object event) {
    return invoke(event, TIMEOUT);
  }

  Outcome invoke(Object event, Duration timeout) {
    return await(api.invoke(event.toString(), timeout));
  }

  /** Stops the process, and lets it go on with the event already waiting, as Lambda does. */
  Outcome invokeAfterFreeze(Runnable meanwhile, Object event) {
    signal("-STOP");
    CompletableFuture<Outcome> outcome;
    try {
      meanwhile.run();
      outcome = api.invoke(event.toString(), TIMEOUT);
    } finally {
      signal("-CONT");
    }
    return await(outcome);
  }

  String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Outcome await(CompletableFuture<Outcome> outcome) {
    CompletableFuture.anyOf(outcome, process.onExit())
        .completeOnTimeout(process, 3, TimeUnit.MINUTES)
        .join();
    if (!outcome.isDone()) {
      throw new AssertionError("the function did not answer:\n" + log());
    }
    return outcome.join();
  }

  private void signal(String signal) {
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill " + signal + " " + process.pid());
    assertThat(Program.spawn(kill).onExit().join().exitValue()).as("kill %s", signal).isZero();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    api.close();
  }
}
