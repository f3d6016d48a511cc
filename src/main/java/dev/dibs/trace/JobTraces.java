package dev.dibs.trace;

import dev.dibs.api.json.RawJson;
import dev.dibs.db.Database;
import dev.dibs.job.Receipt;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the traceparents of the jobs that a successful call claimed or ended. */
@Singleton
class JobTraces {
  private static final Set<String> ENDINGS =
      Set.of("complete", "complete-batch", "fail", "release");

  /** As many as a span keeps. */
  private static final int MOST = 128;

  private final Database database;

  JobTraces(Database database) {
    this.database = database;
  }

  Uni<List<String>> touchedBy(String function, byte[] request, byte[] reply) {
    if (function.equals("claim")) {
      return Uni.createFrom().item(distinct(claimed(reply, "jobs")));
    } else if (!ENDINGS.contains(function)) {
      return Uni.createFrom().item(List.of());
    }
    RawJson.Members fields = RawJson.parse("the request", request).members();
    Long[] ids =
        (fields.has("jobs") ? items(fields, "jobs") : Stream.of(fields))
            .map(ending -> Receipt.parse(ending.required("receipt").string()).jobId())
            .limit(MOST)
            .toArray(Long[]::new);
    // Read now, so that the reply's bytes are not held while the query waits.
    List<String> next = distinct(claimed(reply, "next"));
    return database
        .callOne("select dibs.traces_of($1)", Tuple.tuple().addValue(ids))
        .map(row -> distinct(Stream.concat(Stream.of(row.getArrayOfStrings(0)), next.stream())));
  }

  private static Stream<String> claimed(byte[] reply, String field) {
    return items(RawJson.parse("the reply", reply).members(), field)
        .filter(job -> job.has("traceparent"))
        .map(job -> job.required("traceparent").string());
  }

  private static Stream<RawJson.Members> items(RawJson.Members object, String field) {
    return object.has(field)
        ? object.required(field).items().stream().map(RawJson::members)
        : Stream.empty();
  }

  private static List<String> distinct(Stream<String> traces) {
    return traces.distinct().limit(MOST).toList();
  }
}
