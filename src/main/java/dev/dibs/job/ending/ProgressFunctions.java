package dev.dibs.job.ending;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.Patch;
import dev.dibs.db.Database;
import dev.dibs.job.Receipt;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** set-progress and checkpoint: what a worker stores while it holds a job. */
@Singleton
public class ProgressFunctions {
  private static final int PROGRESS_BYTES = 4 << 10;
  private static final Json NULL = new Json("null");

  /** How far the attempt has got. JSON's null is a value like any other. */
  public record SetProgressRequest(String receipt, Patch<Json> progress) {
    public SetProgressRequest {
      Json value = progress.value();
      if (!progress.given()) {
        throw Problem.invalid("progress", "is required");
      } else if (value != null && value.text().getBytes(UTF_8).length > PROGRESS_BYTES) {
        throw new Problem(ErrorCode.TOO_LARGE, "progress", "is over 4 KiB");
      }
    }
  }

  /** Whether the job was asked to stop. */
  public record ProgressSet(boolean cancelRequested) {}

  /** A step that is done, and what it gave. */
  public record CheckpointRequest(String receipt, String name, @Nullable Json value) {
    public CheckpointRequest {
      Check.name("name", name);
    }
  }

  /** The first value under the name, and whether this call stored it. */
  public record Checkpoint(Json value, boolean created) {}

  private final Database database;

  ProgressFunctions(Database database) {
    this.database = database;
  }

  @Funq("set-progress")
  @Requires(Scope.WORK)
  public Uni<ProgressSet> setProgress(SetProgressRequest request) {
    Receipt held = Receipt.parse(request.receipt());
    return database
        .callOne(
            "select dibs.set_progress($1, $2, $3)",
            Tuple.of(held.jobId(), held.token(), Json.textOf(request.progress().value())))
        .map(row -> new ProgressSet(row.getBoolean(0)));
  }

  @Funq("checkpoint")
  @Requires(Scope.WORK)
  public Uni<Checkpoint> checkpoint(CheckpointRequest request) {
    Receipt held = Receipt.parse(request.receipt());
    Json value = Objects.requireNonNullElse(request.value(), NULL);
    return database
        .callOne(
            "select dibs.save_checkpoint($1, $2, $3, $4)",
            Tuple.of(held.jobId(), held.token(), request.name(), value.text()))
        .map(
            row ->
                row.getString(0) == null
                    ? new Checkpoint(value, true)
                    : new Checkpoint(new Json(row.getString(0)), false));
  }
}
