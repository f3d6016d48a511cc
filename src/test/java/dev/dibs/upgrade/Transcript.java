package dev.dibs.upgrade;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Repeats calls that the released build answered. Replies may gain fields, and change no other way.
 */
final class Transcript {
  /** The receipts of claims made on the way: the recorded one, and this run's. */
  private final Map<String, String> receipts = new HashMap<>();

  private Transcript() {}

  static void replay(Released released, String file, Client server) {
    Transcript transcript = new Transcript();
    List<String> lines = released.lines(file);
    assertThat(lines).hasSizeGreaterThan(50);
    for (int i = 0; i < lines.size(); i++) {
      transcript.repeat(file + ":" + (i + 1), Trees.parse(lines.get(i)), server);
    }
  }

  private void repeat(String place, JsonNode recorded, Client server) {
    String request = text(recorded, "request");
    for (Map.Entry<String, String> receipt : receipts.entrySet()) {
      request = request.replace(receipt.getKey(), receipt.getValue());
    }
    Reply reply = server.send(text(recorded, "call"), request);
    String call = place + " " + text(recorded, "call") + " " + request;
    assertThat(reply.status()).as("%s: %s", call, reply).isEqualTo(recorded.get("status").asInt());
    compare(call + " reply", recorded.get("reply"), reply.json());
  }

  private void compare(String path, JsonNode expected, JsonNode actual) {
    assertThat(actual.getNodeType()).as("%s is %s", path, actual).isEqualTo(expected.getNodeType());
    if (path.matches("(?s).*\\.(payload|result|input|results)")) {
      // As text, so that 1.10 is not 1.1.
      assertThat(actual.toString()).as(path).isEqualTo(expected.toString());
    } else if (expected.isObject()) {
      expected
          .fieldNames()
          .forEachRemaining(
              name -> compare(path + "." + name, expected.get(name), actual.path(name)));
    } else if (expected.isArray()) {
      assertThat(actual.size()).as("size of %s: %s", path, actual).isEqualTo(expected.size());
      for (int i = 0; i < expected.size(); i++) {
        compare(path + "[" + i + "]", expected.get(i), actual.get(i));
      }
    } else if (path.endsWith(".receipt")) {
      receipts.put(expected.asText(), actual.asText());
    } else if (!expected.asText().equals("<varies>")) {
      assertThat(actual.toString()).as(path).isEqualTo(expected.toString());
    }
  }
}
