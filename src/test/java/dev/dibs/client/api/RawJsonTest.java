package dev.dibs.client.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.client.wire.Json;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawJsonTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"a\":1,\"a\":{\"b\":-0, \"payload\":1.10},\"c\":[1e400,\"} \\ud800 é 😀\"]}",
        "[]",
        "-0.0e1",
        "123456789012345678901234",
        "\"text\"",
        "null"
      })
  void aPayloadPassesThroughAReplyAsItWasWritten(String payload) throws IOException {
    // The padding puts the second payload beyond any buffer of the parser's.
    String job =
        "{\"id\":\"" + "x".repeat(40_000) + "\",\"payload\":" + payload + ",\"attempt\":2}";
    String text = "{\"jobs\":[" + job + "," + job + "]}";

    JsonNode reply = Json.parseReply(text.replace("\"attempt\":", "\"attempt\" : "));

    assertThat(Json.write(reply.at("/jobs/1/payload"))).isEqualTo(payload);
    assertThat(reply.at("/jobs/1/attempt").intValue()).isEqualTo(2);
    assertThat(Json.write(reply)).isEqualTo(text);
    assertThat(Json.tree(reply).at("/jobs/0/payload").getNodeType())
        .isEqualTo(Json.parse(payload).getNodeType());
  }
}
