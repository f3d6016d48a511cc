package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aSearchReadsThePayloadTheKeyAndOnlyTheLatestError() {
    String recovered = queue.enqueue();
    queue.fail(queue.claimOne(), "error", "Needle", "retryIn", 0);
    queue.complete(queue.claimOne());
    queue.enqueue();
    queue.fail(queue.claimOne(), "error", "needle", "retryIn", 0);
    queue.fail(queue.claimOne(), "error", "something else", "retry", false);
    String byError = queue.enqueue();
    queue.fail(queue.claimOne(), "error", "no NEEDLE here", "retry", false);
    String byKey = queue.enqueue("key", "a-nEEdle-1");
    String byPayload = queue.enqueue("payload", obj("find", "needles"));

    assertThat(found("search", "needle"))
        .containsExactly(byPayload, byKey, byError)
        .doesNotContain(recovered);
    assertThat(found("search", "needle", "state", "failed")).containsExactly(byError);
    assertThat(found("search", "needle", "state", "waiting", "limit", 1))
        .containsExactly(byPayload, byKey);
  }

  @Test
  void aSearchIsPlainTextInAnyCaseHoweverThePayloadSpellsIt() {
    List<List<String>> payloadsAndSearches =
        List.of(
            List.of("\"MÜLLER\"", "müller"),
            List.of("\"Z\\u00FCrich \\ud83d\\ude00\"", "zÜrich 😀"),
            List.of("\"οδός\"", "ΟΔΌΣ"),
            List.of("\"100%_a\"", "%_"),
            List.of("\"(.*)[\"", ".*)["),
            List.of("\"C:\\\\temp\"", "c:\\temp"),
            List.of("\"it's \\\"so\\\"\"", "it's \"so\""),
            List.of("{\"n\":1.50}", "\"n\":1.50"));
    List<String> ids =
        payloadsAndSearches.stream()
            .map(pair -> queue.enqueue("payload", raw(pair.get(0))))
            .toList();
    for (int i = 0; i < ids.size(); i++) {
      String search = payloadsAndSearches.get(i).get(1);
      assertThat(found("search", search)).as(search).containsExactly(ids.get(i));
    }

    String longest =
        IntStream.range(0x4e00, 0x4e00 + 500).mapToObj(Character::toString).collect(joining());
    String id = queue.enqueue("payload", longest);
    assertThat(found("search", longest)).containsExactly(id);
  }

  @Test
  void retryingJobsAreListedAndCounted() {
    List<String> ids = queue.fill(5, i -> obj("group", "g" + i));
    List<JsonNode> held = queue.claim("limit", 4);
    queue.fail(held.get(0), "retryIn", "1h");
    queue.fail(held.get(1), "retry", false);
    queue.release(held.get(2));

    assertThat(found("retrying", true)).containsExactly(ids.get(0));
    assertThat(found("retrying", false, "state", "waiting"))
        .containsExactly(ids.get(4), ids.get(2));
    assertThat(found("retrying", false, "executor", queue.executor())).containsExactly(ids.get(3));
    assertThat(found("retrying", false, "executor", "another")).isEmpty();
    assertThat(found("retrying", false, "group", "g1")).containsExactly(ids.get(1));
    assertThat(texts(server.call("list-jobs", "retrying", true).path("jobs"), "id"))
        .contains(ids.get(0));
    assertThat(server.call("get-queue", queue.request()).get("retrying").asInt()).isEqualTo(1);
  }

  @Test
  void theTimesOfCreationAreExclusive() {
    List<String> ids = List.of(queue.enqueue(), queue.enqueue(), queue.enqueue());
    List<String> times = ids.stream().map(id -> text(queue.job(id), "createdAt")).toList();
    assertThat(found("createdAfter", times.get(0))).containsExactly(ids.get(2), ids.get(1));
    assertThat(found("createdAfter", times.get(0), "createdBefore", times.get(2)))
        .containsExactly(ids.get(1));
  }

  @Test
  void aJobShowsItsLineageAndIsFoundByItsParent() {
    String trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    String parent = queue.enqueue("traceparent", trace);
    JsonNode claimed = queue.claimOne();
    String child =
        queue.complete(claimed, "enqueue", arr(queue.request())).at("/enqueued/0").asText();
    queue.enqueue();

    List<JsonNode> children = queue.jobs("parentId", parent);
    assertThat(ids(children)).containsExactly(child);
    assertThat(text(children.get(0), "parentId")).isEqualTo(parent);
    assertThat(text(children.get(0), "traceparent")).isEqualTo(trace);
    assertThat(text(queue.job(parent), "uid")).isEqualTo(text(claimed, "uid"));
    assertThat(queue.job(parent).has("parentId")).isFalse();
    assertThat(found("parentId", "no id")).isEmpty();
  }

  @Test
  void aRareMatchBehindManyJobsComesAfterAnEmptyPage() {
    String needle = queue.enqueue("payload", "needle");
    Shared.database()
        .execute("select dibs.enqueue_many(?, array_fill('1'::text, array[10500]))", queue.name());

    JsonNode first = server.call("list-jobs", queue.request("search", "needle"));
    assertThat(first.get("jobs")).isEmpty();
    assertThat(first.hasNonNull("cursor")).isTrue();
    assertThat(found("search", "needle", "state", "waiting")).containsExactly(needle);
    assertThat(Pages.total(server, "cancel-jobs", queue.request("search", "needle"))).isEqualTo(1);
    assertThat(queue.state(needle)).isEqualTo("cancelled");
  }

  @Test
  void largePayloadsShortenThePage() {
    String needle = queue.enqueue("payload", "needle");
    Shared.database()
        .execute(
            "select dibs.enqueue_many(?, array_fill(repeat('1', 100000), array[200]))",
            queue.name());
    assertThat(server.call("list-jobs", queue.request("search", "needle")).get("jobs")).isEmpty();
    assertThat(found("search", "needle")).containsExactly(needle);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {search: ''}                                                                  | search
          {search: 'a\\u0000'}                                                          | search
          {group: ''}                                                                   | group
          {createdAfter: 'yesterday'}                                                   | createdAfter
          {createdAfter: '2027-01-02T00:00:00Z', createdBefore: '2027-01-01T00:00:00Z'} | createdAfter
          {cursor: 'YWZ0ZXI6eA'}                                                        | cursor
          """)
  void aBadFilterIsNamedAndChangesNothing(String fields, String name) {
    String id = queue.enqueue();
    JsonNode request = queue.request().setAll((ObjectNode) json(fields));
    for (String function : List.of("list-jobs", "cancel-jobs", "retry-failed")) {
      server.send(function, request).assertInvalid(name);
    }
    assertThat(queue.state(id)).isEqualTo("waiting");
  }

  private List<String> found(Object... filter) {
    return ids(queue.jobs(filter));
  }
}
