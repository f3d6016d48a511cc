package dev.dibs.openapi;

import static dev.dibs.openapi.Nodes.obj;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The words and examples of the OpenAPI document, from a folder of YAML files. It notes what was
 * asked for and is absent, and what is there and was never asked for. CONTRIBUTING.md has the
 * format.
 */
public final class Descriptions {
  public static final Path FOLDER = Path.of("src/main/openapi");

  private static final String LIKE = "$like";
  private static final YAMLMapper YAML =
      YAMLMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private final ObjectNode sections =
      obj(
          "functions",
          obj(),
          "schemas",
          obj(),
          "errors",
          obj(),
          "routes",
          obj(),
          "repeatable",
          obj());
  private final Set<String> used = new HashSet<>();
  private final Set<String> faults = new TreeSet<>();

  private Descriptions() {}

  static Descriptions none() {
    return new Descriptions();
  }

  public static Descriptions read(Path folder) {
    Descriptions descriptions = new Descriptions();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".yaml")).sorted().toList()) {
        descriptions.add(file.getFileName(), YAML.readTree(file.toFile()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return descriptions;
  }

  private void add(Path file, JsonNode content) {
    for (Map.Entry<String, JsonNode> section : content.properties()) {
      if (!(sections.get(section.getKey()) instanceof ObjectNode entries)) {
        fault(file + " has the unknown section " + section.getKey());
        continue;
      }
      for (Map.Entry<String, JsonNode> entry : section.getValue().properties()) {
        if (entries.putIfAbsent(entry.getKey(), entry.getValue()) != null) {
          fault(entry.getKey() + " is described again in " + file);
        }
      }
    }
  }

  JsonNode function(String name) {
    used.add("function " + name);
    return sections.path("functions").path(name);
  }

  /** When a call of the function may be repeated. It is missing if the answer is never. */
  JsonNode repeatable(String function) {
    used.add("repeatable " + function);
    return sections.path("repeatable").path(function);
  }

  String error(String code) {
    used.add("error " + code);
    return text(sections.path("errors").path(code), "error " + code);
  }

  JsonNode routes() {
    return sections.path("routes");
  }

  /** A list of the description and perhaps an example: the schema's own, or one that it is like. */
  JsonNode field(String schema, String field) {
    return field(schema, field, new HashSet<>());
  }

  private JsonNode field(String schema, String field, Set<String> tried) {
    JsonNode fields = sections.path("schemas").path(schema);
    if (fields.has(field)) {
      used.add("field " + schema + "." + field);
      return fields.path(field);
    }
    if (tried.add(schema)) {
      for (JsonNode other : fields.path(LIKE)) {
        JsonNode found = field(other.asText(), field, tried);
        if (!found.isMissingNode()) {
          used.add("field " + schema + "." + LIKE);
          return found;
        }
      }
    }
    return MissingNode.getInstance();
  }

  String text(JsonNode description, String subject) {
    if (!description.isTextual() || description.asText().isBlank()) {
      fault(subject + " lacks a description");
      return "";
    }
    return description.asText();
  }

  void fault(String fault) {
    faults.add(fault);
  }

  /** What is wrong with the files. It is complete once a document has been made from them. */
  public List<String> faults() {
    List<String> described = new ArrayList<>();
    sections.path("functions").fieldNames().forEachRemaining(f -> described.add("function " + f));
    sections.path("errors").fieldNames().forEachRemaining(code -> described.add("error " + code));
    sections
        .path("repeatable")
        .fieldNames()
        .forEachRemaining(f -> described.add("repeatable " + f));
    for (Map.Entry<String, JsonNode> schema : sections.path("schemas").properties()) {
      schema
          .getValue()
          .fieldNames()
          .forEachRemaining(field -> described.add("field " + schema.getKey() + "." + field));
    }
    return Stream.concat(
            faults.stream(),
            described.stream()
                .filter(subject -> !used.contains(subject))
                .map(subject -> subject + " is described but gone"))
        .toList();
  }
}
