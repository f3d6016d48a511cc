package dev.dibs.trigger.cloudevents;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.trigger.cloudevents.Event.Mode.BINARY;
import static dev.dibs.trigger.cloudevents.Event.Mode.STRUCTURED;
import static dev.dibs.trigger.cloudevents.Event.bytes;
import static dev.dibs.trigger.cloudevents.Event.jobsIn;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import dev.dibs.trigger.cloudevents.Event.Mode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code POST /events/<queue>}: any event becomes a job. Both routes read events alike. */
class QueueEventsIT {
  private final String queue = Shared.name("inbox");
  private final String path = "/events/" + queue;
  private final Event event = Event.of("com.example.placed", "{}");

  @ParameterizedTest
  @EnumSource
  void thePayloadIsTheEventInItsJsonFormDigitForDigit(Mode mode) {
    String data = "{\"total\":1.10,\"huge\":1e400,\"nul\":\"\\u0000\"}";
    Event placed =
        Event.of("com.example.placed", data)
            .with("datacontenttype", "application/json")
            .with("time", "2026-01-02T03:04:05.000+01:00")
            .with("region", "eu");

    Reply reply = placed.send(Shared.a().withHeader("Prefer", "reply"), mode, path);

    assertThat(reply.status()).isEqualTo(202);
    assertThat(reply.body()).isEmpty();
    Reply claim = Event.claimAll(queue);
    assertThat(claim.body()).contains(data);
    assertThat(claim.ok().at("/jobs/0/payload"))
        .isEqualTo(placed.attributes().set("data", Trees.parse(data)));
  }

  @Test
  void racingDeliveriesOfOneEventMakeOneJob() {
    List<Integer> statuses =
        Race.of(16, i -> event.send(Shared.instance(i), Mode.values()[i / 8], path).status());

    assertThat(statuses).containsOnly(202);
    assertThat(jobsIn(queue)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          application/ld+json; charset=utf-8 | [1]     | {data: [1]}
          text/plain                         | say "1" | {data: 'say "1"'}
          application/xml                    | <a/>    | {data: '<a/>'}
          text/plain; charset=utf-16         | ab      | {data_base64: 'YWI='}
          text/plain                         | ÿ       | {data_base64: '/w=='}
          application/octet-stream           | [1]     | {data_base64: 'WzFd'}
          ``                                 | [1]     | {data: [1]}
          ``                                 | 1,"a":2 | {data_base64: 'MSwiYSI6Mg=='}
          application/json                   | ``      | {}
          """)
  void binaryDataTakesTheFormThatItsContentTypeCallsFor(String type, String body, String form) {
    Client client = type.isEmpty() ? Shared.a() : Shared.a().withHeader("Content-Type", type);

    event.binary(client, path, body.getBytes(ISO_8859_1));

    JsonNode payload = payload();
    assertThat(payload.path("datacontenttype").asText()).isEqualTo(type);
    assertThat(payload.path("data")).isEqualTo(Trees.json(form).path("data"));
    assertThat(payload.path("data_base64")).isEqualTo(Trees.json(form).path("data_base64"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Euro%20%E2%82%ac%20%F0%9F%98%80 | Euro € 😀
          %2541+%41                       | %41+A
          "a \\"b\\" %25"                 | a "b" %
          100% sure                       | 100% sure
          """)
  void headersAreUnquotedAndPercentDecodedOnce(String sent, String meant) {
    event.with("subject", sent).send(BINARY, path);

    assertThat(payload().get("subject").asText()).isEqualTo(meant);
  }

  @Test
  void aSenderThatEncodesNoHeadersIsUnderstood() {
    String utf8 = new String(bytes("naïve €"), ISO_8859_1);

    Reply reply = raw("CE-Source: /files/a%20b", "ce-subject: " + utf8, "ce-latin: café");

    assertThat(reply.status()).as("%s", reply).isEqualTo(202);
    JsonNode payload = payload();
    assertThat(payload.get("source").asText()).isEqualTo("/files/a%20b");
    assertThat(payload.get("subject").asText()).isEqualTo("naïve €");
    assertThat(payload.get("latin").asText()).isEqualTo("café");
  }

  @Test
  void aStructuredEventKeepsTheTypesOfItsExtensions() {
    JsonNode envelope =
        event.attributes().put("tries", 3).put("urgent", true).putNull("subject").putNull("data");

    Event.structured(Shared.a(), path, "\uFEFF" + envelope);

    assertThat(payload()).isEqualTo(envelope);
  }

  @Test
  void theQueuesNameIsPercentDecoded() {
    event.send(BINARY, path + "%2Fcaf%C3%A9+b/c?ignored=1");

    assertThat(jobsIn(queue + "/café+b/c")).hasSize(1);
    event.send(BINARY, "/events/").assertInvalid("queue");
    event.send(BINARY, "/events/a%0Ab").assertInvalid("queue");
    event.send(BINARY, "/events/%FF").assertInvalid("queue");
  }

  @ParameterizedTest
  @ValueSource(strings = {"specversion", "id", "source", "type"})
  void aMissingOrEmptyAttributeIsNamed(String attribute) {
    for (Mode mode : Mode.values()) {
      event.without(attribute).send(mode, path).assertInvalid(attribute);
      event.with(attribute, "").send(mode, "/").assertInvalid(attribute);
    }
    assertThat(jobsIn(queue)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "specversion, 0.3",
    "source, not a uri",
    "dataschema, not a uri",
    "time, yesterday",
    "time, 2026-01-02T03:04:05",
    "my-extension, a"
  })
  void aMalformedAttributeIsNamed(String attribute, String value) {
    for (Mode mode : Mode.values()) {
      event.with(attribute, value).send(mode, path).assertInvalid(attribute);
    }
    assertThat(jobsIn(queue)).isEmpty();
  }

  @Test
  void aMalformedBinaryEventIsRefused() {
    event.with("subject", "%C0%A0").send(BINARY, path).assertInvalid("subject", "UTF-8");
    event.with("subject", "a%00b").send(BINARY, path).assertInvalid("subject");
    event.with("data", "1").send(BINARY, path).assertInvalid("data");
    raw("ce-source: /a", "ce-source: /b").assertInvalid("source");
    Event.of("t", "1, \"id\": \"other\"").send(BINARY, path).assertInvalid("data");
    assertThat(jobsIn(queue)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "id": "again"                             | id
          "subject": 7                              | subject
          "subject": "\\ud800"                      | subject
          "nested": {}                              | nested
          "ratio": 1.5                              | ratio
          "data_base64": "!"                        | data_base64
          "data": 1, "data_base64": "AA=="          | data_base64
          "datacontenttype": "text/xml", "data": {} | data
          "data": [                                 | JSON
          "data": 1} {"more": 2                     | JSON
          """)
  void aMalformedStructuredEventIsRefused(String members, String named) {
    String envelope = event.attributes().toString().replace("}", ", " + members + "}");

    Event.structured(Shared.a(), path, envelope).assertInvalid(named);

    assertThat(jobsIn(queue)).isEmpty();
  }

  @Test
  void theContentTypeAloneSelectsTheMode() {
    byte[] envelope = bytes(event.attributes().toString());

    typed("application/json", envelope).assertInvalid("specversion");
    typed("application/cloudevents-batch+json", bytes("[]")).assertInvalid("batch");
    typed("application/cloudevents+avro", envelope).assertInvalid("application/cloudevents+json");
    typed("application/cloudevents+json", bytes("[]")).assertInvalid("object");
    assertThat(typed("Application/CloudEvents+JSON", envelope).status()).isEqualTo(202);
    assertThat(payload()).isEqualTo(event.attributes());
  }

  @Test
  void anEventOverThePayloadLimitIsTooLarge() {
    Event.of("t", obj("text", "x".repeat(1 << 20)))
        .send(STRUCTURED, path)
        .assertProblem(413, "too_large");
  }

  @Test
  void aProbeLearnsThatPostIsAllowed() {
    Reply reply = Shared.a().request("OPTIONS", path, new byte[0]);

    reply.assertProblem(405, "method_not_allowed");
    assertThat(reply.header("Allow")).isEqualTo("POST");
  }

  private Reply typed(String contentType, byte[] body) {
    return Shared.a().withHeader("Content-Type", contentType).request("POST", path, body);
  }

  private Reply raw(String... moreHeaders) {
    List<String> headers =
        new ArrayList<>(
            List.of("Host: localhost", "ce-specversion: 1.0", "ce-id: 1", "ce-type: t"));
    headers.addAll(List.of(moreHeaders));
    return Shared.a().raw("POST " + path + " HTTP/1.1", headers, "");
  }

  private JsonNode payload() {
    List<JsonNode> jobs = jobsIn(queue);
    assertThat(jobs).hasSize(1);
    return jobs.get(0).get("payload");
  }
}
