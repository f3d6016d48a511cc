package dev.dibs.trigger.cloudevents;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.trigger.cloudevents.Event.jobsIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.OutsideTool;
import dev.dibs.testing.process.Program;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The official JavaScript SDK as an outside client. */
class JavaScriptSdkIT {
  private final String queue = Shared.name("sdk");

  @BeforeAll
  static void needsNode() {
    OutsideTool.NODE.require("the tests with the CloudEvents JavaScript SDK");
  }

  @ParameterizedTest
  @ValueSource(strings = {"binary", "structured"})
  void itCallsAFunctionAndReadsTheReplyAsAValidEvent(String mode) throws JsonProcessingException {
    ObjectNode event = obj("id", queue, "source", "/sdk", "type", "dibs.enqueue");
    event.set("data", obj("queue", queue, "payload", "naïve €"));

    JsonNode accepted = send("/", mode, event, "");
    JsonNode reply = send("/", mode, event, "reply").get("event");

    assertThat(accepted).isEqualTo(obj("status", 202, "body", ""));
    assertThat(reply.get("type").asText()).isEqualTo("dibs.enqueue.output");
    assertThat(reply.get("subject").asText()).isEqualTo(queue);
    assertThat(reply.at("/data/created").asBoolean(true)).isFalse();
    assertThat(jobsIn(queue))
        .singleElement()
        .satisfies(job -> assertThat(job.get("id")).isEqualTo(reply.at("/data/id")))
        .satisfies(job -> assertThat(job.get("payload").asText()).isEqualTo("naïve €"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"binary", "structured"})
  void binaryDataExtensionsAndEncodedHeadersArriveWhole(String mode)
      throws JsonProcessingException {
    ObjectNode event =
        obj("specversion", "1.0", "id", "ü 1", "source", "/files/a%20b", "type", "com.example.scan")
            .put("time", "2026-01-02T03:04:05.678Z")
            .put("subject", "Euro € 😀 \"100%\"")
            .put("shelf", "B 7")
            .put("datacontenttype", "image/png")
            .put("data_base64", "iVBORw0KGgoA//4=");

    JsonNode answer = send("/events/" + queue, mode, event, "");

    assertThat(answer).isEqualTo(obj("status", 202, "body", ""));
    assertThat(jobsIn(queue))
        .singleElement()
        .extracting(job -> job.get("payload"))
        .isEqualTo(event);
  }

  private static JsonNode send(String path, String mode, JsonNode event, String reply)
      throws JsonProcessingException {
    // In ASCII, an argument survives any locale.
    String json =
        new ObjectMapper()
            .writer()
            .with(JsonWriteFeature.ESCAPE_NON_ASCII)
            .writeValueAsString(event);
    Program.Run run =
        OutsideTool.NODE.run(
            "src/test/tools/send-event.js", Shared.a().url() + path, mode, json, reply);
    assertThat(run.exitCode()).as(run.err()).isZero();
    return Trees.parse(run.out());
  }
}
