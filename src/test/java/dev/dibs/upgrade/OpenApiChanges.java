package dev.dibs.upgrade;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The changes between two OpenAPI documents that would break a caller. Schemas are compared by
 * their place in a call, so they can be renamed. An enum may gain values, in a reply too.
 */
final class OpenApiChanges {
  private final JsonNode released;
  private final JsonNode current;
  private final List<String> breaks = new ArrayList<>();

  private OpenApiChanges(JsonNode released, JsonNode current) {
    this.released = released;
    this.current = current;
  }

  static List<String> breaking(JsonNode released, JsonNode current) {
    OpenApiChanges changes = new OpenApiChanges(released, current);
    for (Map.Entry<String, JsonNode> path : released.get("paths").properties()) {
      changes.operation(
          path.getKey(),
          path.getValue().path("post"),
          current.path("paths").path(path.getKey()).path("post"));
    }
    String problem = "/components/schemas/Problem";
    changes.schema("a problem", false, released.at(problem), current.at(problem));
    return changes.breaks;
  }

  private void operation(String path, JsonNode was, JsonNode now) {
    if (now.isMissingNode()) {
      breaks.add(path + " is gone");
      return;
    }
    String scope = was.at("/security/0/apiKey/0").asText();
    // An admin has every scope, so any other will do in its place.
    if (!scope.equals("admin") && !now.at("/security/0/apiKey/0").asText().equals(scope)) {
      breaks.add(path + " needs another scope than " + scope);
    }
    bodies(path + " request", true, was.at("/requestBody/content"), now.at("/requestBody/content"));
    for (var reply : was.path("responses").properties()) {
      if (reply.getKey().startsWith("2")) {
        String content = "/responses/" + reply.getKey() + "/content";
        bodies(path + " reply", false, was.at(content), now.at(content));
      }
    }
  }

  private void bodies(String place, boolean inRequest, JsonNode was, JsonNode now) {
    for (var mediaType : was.properties()) {
      schema(
          place,
          inRequest,
          mediaType.getValue().path("schema"),
          now.path(mediaType.getKey()).path("schema"));
    }
  }

  private void schema(String place, boolean inRequest, JsonNode wasGiven, JsonNode nowGiven) {
    if (nowGiven.isMissingNode()) {
      breaks.add(place + " is gone");
      return;
    }
    Set<String> wasTypes = types(released, wasGiven);
    Set<String> nowTypes = types(current, nowGiven);
    if (!(inRequest ? nowTypes.containsAll(wasTypes) : wasTypes.containsAll(nowTypes))) {
      breaks.add(place + " was " + wasTypes + " and is " + nowTypes);
    }
    JsonNode was = resolve(released, wasGiven);
    JsonNode now = resolve(current, nowGiven);
    if (now.has("enum")
        && (was.has("enum")
            ? !values(now.path("enum")).containsAll(values(was.path("enum")))
            : inRequest)) {
      breaks.add(place + " allows only " + now.get("enum"));
    }
    for (String limit : List.of("format", "pattern")) {
      if ((inRequest ? now : was).has(limit) && !was.path(limit).equals(now.path(limit))) {
        breaks.add(place + " has another " + limit);
      }
    }
    Set<String> required = values((inRequest ? now : was).path("required"));
    required.removeAll(values((inRequest ? was : now).path("required")));
    required.stream()
        .map(name -> place + "." + name)
        .forEach(field -> breaks.add(field + (inRequest ? " is now required" : " can be absent")));
    for (Map.Entry<String, JsonNode> field : was.path("properties").properties()) {
      JsonNode nowField = now.path("properties").path(field.getKey());
      schema(place + "." + field.getKey(), inRequest, field.getValue(), nowField);
    }
    if (was.has("items")) {
      schema(place + "[]", inRequest, was.get("items"), now.path("items"));
    }
  }

  /** Follows a reference, and of "this or null" takes this. */
  private static JsonNode resolve(JsonNode document, JsonNode schema) {
    if (schema.has("$ref")) {
      return resolve(document, document.at(schema.get("$ref").asText().substring(1)));
    }
    return schema.has("anyOf") ? resolve(document, schema.get("anyOf").get(0)) : schema;
  }

  private static Set<String> types(JsonNode document, JsonNode schema) {
    Set<String> types = new TreeSet<>();
    if (schema.has("$ref")) {
      types.addAll(types(document, document.at(schema.get("$ref").asText().substring(1))));
    } else if (schema.has("anyOf")) {
      schema.get("anyOf").forEach(choice -> types.addAll(types(document, choice)));
    } else if (schema.has("type")) {
      types.addAll(values(schema.get("type")));
    } else {
      types.addAll(List.of("array", "boolean", "null", "number", "object", "string"));
    }
    if (types.contains("number")) {
      types.add("integer");
    }
    return types;
  }

  private static Set<String> values(JsonNode oneOrMany) {
    Set<String> values = new TreeSet<>();
    if (oneOrMany.isTextual()) {
      values.add(oneOrMany.asText());
    }
    oneOrMany.forEach(value -> values.add(value.asText()));
    return values;
  }
}
