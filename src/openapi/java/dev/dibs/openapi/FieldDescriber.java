package dev.dibs.openapi;

import static dev.dibs.openapi.Nodes.arr;
import static dev.dibs.openapi.Nodes.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Gives each field of the named schemas its description and example. */
final class FieldDescriber {
  private final Map<String, JsonNode> schemas;
  private final Descriptions descriptions;
  private final Set<String> described = new HashSet<>();

  FieldDescriber(Map<String, JsonNode> schemas, Descriptions descriptions) {
    this.schemas = schemas;
    this.descriptions = descriptions;
  }

  /** The named schema, with its fields described. */
  JsonNode describe(String name) {
    JsonNode schema = schemas.getOrDefault(name, MissingNode.getInstance());
    if (described.add(name)) {
      schema
          .path("properties")
          .properties()
          .forEach(field -> describe(name, field.getKey(), (ObjectNode) field.getValue()));
    }
    return schema;
  }

  private void describe(String owner, String field, ObjectNode schema) {
    String subject = "field " + owner + "." + field;
    JsonNode entry = descriptions.field(owner, field);
    String ofType = schema.path("description").asText();
    String text = (descriptions.text(entry.path(0), subject) + " " + ofType).strip();
    if (!text.isEmpty()) {
      schema.put("description", text);
    }
    if (entry.size() > 2) {
      descriptions.fault(subject + " has more than a description and an example: quote the text");
    }
    JsonNode example = entry.has(1) ? entry.path(1) : example(schema);
    if (example.isMissingNode()) {
      descriptions.fault(subject + " lacks an example");
    } else {
      schema.set("examples", arr(example));
    }
  }

  /** For a record or a list of them, one made of the examples of its required fields. */
  JsonNode example(JsonNode schema) {
    if (schema.has("anyOf")) {
      return example(schema.at("/anyOf/0"));
    } else if (schema.has("items")) {
      JsonNode item = example(schema.path("items"));
      return item.isMissingNode() ? item : arr(item);
    } else if (!schema.has("$ref")) {
      return MissingNode.getInstance();
    }
    JsonNode record = describe(schema.path("$ref").asText().replaceFirst(".*/", ""));
    ObjectNode example = obj();
    for (JsonNode name : record.path("required")) {
      JsonNode value = record.path("properties").path(name.asText()).at("/examples/0");
      if (!value.isMissingNode()) {
        example.set(name.asText(), value);
      }
    }
    return example;
  }
}
