package dev.dibs.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.client.wire.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** One run of the user's command, for one job. */
final class Child implements AutoCloseable {
  private static final int RESULT_BYTES = 1 << 20;

  private static final int ERROR_BYTES = 16 << 10;

  /** A process that the command left in the background may hold its outputs open for ever. */
  private static final Duration OUTPUT_PATIENCE = Duration.ofSeconds(3);

  private static final Map<String, String> VARIABLE_OF_FIELD =
      Map.of(
          "id",
          "DIBS_JOB_ID",
          "queue",
          "DIBS_JOB_QUEUE",
          "attempt",
          "DIBS_JOB_ATTEMPT",
          "maxAttempts",
          "DIBS_JOB_MAX_ATTEMPTS",
          "key",
          "DIBS_JOB_KEY",
          "group",
          "DIBS_JOB_GROUP",
          "scheduledFor",
          "DIBS_JOB_SCHEDULED_FOR",
          "uid",
          "DIBS_JOB_UID",
          "traceparent",
          "DIBS_JOB_TRACEPARENT",
          "receipt",
          "DIBS_JOB_RECEIPT");

  private final Process process;
  private final Capture output;
  private final Capture errors;
  private final List<Path> files;

  private Child(Process process, OutputStream errorEcho, List<Path> files) {
    this.process = process;
    this.output =
        new Capture(process.getInputStream(), RESULT_BYTES, OutputStream.nullOutputStream());
    this.errors = new Capture(process.getErrorStream(), ERROR_BYTES, errorEcho);
    this.files = files;
  }

  static Child start(
      List<String> command, JsonNode job, String url, OutputStream errorEcho, Executor threads)
      throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("DIBS_JOB_"));
    VARIABLE_OF_FIELD.forEach(
        (field, variable) -> {
          if (job.hasNonNull(field)) {
            environment.put(variable, JsonTrees.text(job, field));
          }
        });
    environment.putIfAbsent("DIBS_URL", url);
    if (job.hasNonNull("traceparent")) {
      // Where OpenTelemetry's tools look for it.
      environment.put("TRACEPARENT", JsonTrees.text(job, "traceparent"));
    }
    List<Path> files = new ArrayList<>();
    try {
      // These can be far larger than an environment variable may be.
      if (job.hasNonNull("workflow")) {
        environment.put("DIBS_JOB_WORKFLOW_FILE", write("workflow", job.path("workflow"), files));
      }
      giveCheckpoints(job, environment, files);
      Child child = new Child(builder.start(), errorEcho, files);
      threads.execute(child.output);
      threads.execute(child.errors);
      threads.execute(() -> child.feed(job.path("payload")));
      return child;
    } catch (IOException e) {
      delete(files);
      throw e;
    }
  }

  /** Returns whether it has exited within the time. */
  boolean awaitExit(Duration time) {
    try {
      return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Pause.interrupted();
    }
  }

  /** Sends SIGTERM to it and all that it started, and SIGKILL to those that outlast the time. */
  void stop(Duration killAfter) {
    List<ProcessHandle> family = new ArrayList<>(List.of(process.toHandle()));
    family.addAll(process.descendants().toList());
    family.forEach(ProcessHandle::destroy);
    long started = System.nanoTime();
    while (family.stream().anyMatch(ProcessHandle::isAlive)
        && System.nanoTime() - started < killAfter.toNanos()) {
      Pause.sleep(Duration.ofMillis(20));
    }
    for (ProcessHandle member : family) {
      if (member.isAlive()) {
        List<ProcessHandle> startedSince = member.descendants().toList();
        member.destroyForcibly();
        startedSince.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  /** Waits for its end and its last output, and returns its exit code. */
  int finish() {
    try {
      int exitCode = process.waitFor();
      output.awaitEnd(OUTPUT_PATIENCE);
      errors.awaitEnd(OUTPUT_PATIENCE);
      return exitCode;
    } catch (InterruptedException e) {
      throw Pause.interrupted();
    }
  }

  /** Whether all of its output was kept, which is as much as a result may hold. */
  boolean outputFits() {
    return output.totalBytes() <= RESULT_BYTES;
  }

  String output() throws CharacterCodingException {
    return UTF_8.newDecoder().decode(ByteBuffer.wrap(output.bytes())).toString();
  }

  String endOfErrors() {
    return new String(errors.bytes(), UTF_8).strip();
  }

  @Override
  public void close() {
    delete(files);
  }

  private void feed(JsonNode payload) {
    try (OutputStream input = process.getOutputStream()) {
      // In JSON a line break can only stand between values, where a space means the same.
      input.write(Json.write(payload).replace('\n', ' ').replace('\r', ' ').getBytes(UTF_8));
      input.write('\n');
    } catch (IOException closedByTheCommand) {
      // A command need not read its input.
    }
  }

  private static void giveCheckpoints(
      JsonNode job, Map<String, String> environment, List<Path> files) throws IOException {
    boolean any = job.hasNonNull("checkpoints");
    try {
      JsonNode checkpoints = any ? job.path("checkpoints") : JsonTrees.object();
      environment.put("DIBS_JOB_CHECKPOINTS_FILE", write("checkpoints", checkpoints, files));
    } catch (IOException e) {
      // A worker on a read-only file system can still run the jobs that have none.
      if (any) {
        throw e;
      }
    }
  }

  /** Returns the path of a new file that only this user can read. */
  private static String write(String kind, JsonNode content, List<Path> files) throws IOException {
    Path file = Files.createTempFile("dibs-" + kind + "-", ".json");
    files.add(file);
    return Files.write(file, JsonTrees.bytes(content)).toString();
  }

  /** A temporary file that stays behind is no reason to run the job again. */
  private static void delete(List<Path> files) {
    files.forEach(file -> file.toFile().delete());
  }
}
