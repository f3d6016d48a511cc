package dev.dibs.trigger.cloudevents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.Trees;
import java.util.List;
import java.util.Map;

/** An event to send, written out by hand so that no SDK stands between a test and the wire. */
record Event(ObjectNode attributes, String data) {
  enum Mode {
    BINARY,
    STRUCTURED
  }

  static Event of(String type, Object jsonData) {
    ObjectNode attributes = Trees.obj("specversion", "1.0", "source", "/shop", "type", type);
    return new Event(attributes.put("id", Shared.name("event")), jsonData.toString());
  }

  Event with(String attribute, String value) {
    return new Event(attributes.deepCopy().put(attribute, value), data);
  }

  Event without(String attribute) {
    return new Event(attributes.deepCopy().without(attribute), data);
  }

  String id() {
    return attributes.get("id").asText();
  }

  Reply send(Mode mode, String path) {
    return send(Shared.a(), mode, path);
  }

  Reply send(Client client, Mode mode, String path) {
    if (mode == Mode.BINARY) {
      return binary(client.withHeader("Content-Type", "application/json"), path, bytes(data));
    }
    ObjectNode envelope = attributes.deepCopy();
    if (!data.isEmpty()) {
      envelope.set("data", Trees.raw(data));
    }
    return structured(client, path, envelope.toString());
  }

  /** Sends the attributes as headers, exactly as they are, over any body. */
  Reply binary(Client client, String path, byte[] body) {
    for (Map.Entry<String, JsonNode> attribute : attributes.properties()) {
      client = client.withHeader("ce-" + attribute.getKey(), attribute.getValue().asText());
    }
    return client.request("POST", path, body);
  }

  static Reply structured(Client client, String path, String envelope) {
    return client
        .withHeader("Content-Type", "application/cloudevents+json; charset=utf-8")
        .request("POST", path, bytes(envelope));
  }

  /** Claims all that the queue has. */
  static List<JsonNode> jobsIn(String queue) {
    return Trees.list(claimAll(queue).ok().get("jobs"));
  }

  static Reply claimAll(String queue) {
    return Shared.b().send("claim", "queue", queue, "executor", Shared.name("e"), "limit", 100);
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
