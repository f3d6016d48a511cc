package dev.dibs.api;

import static dev.dibs.testing.Trees.obj;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.PathType;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import dev.dibs.api.json.Wire;
import dev.dibs.openapi.Descriptions;
import dev.dibs.openapi.OpenApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files in src/main/openapi cover the functions as they are, and their examples are right. */
class OpenApiDescriptionsTest {
  private static final Descriptions DESCRIPTIONS = Descriptions.read(Descriptions.FOLDER);
  private static final JsonNode DOCUMENT = OpenApi.generate(DESCRIPTIONS);

  @Test
  void everyFunctionAndFieldHasADescriptionAndAnExample() {
    assertThat(DESCRIPTIONS.faults()).as("faults in %s", Descriptions.FOLDER).isEmpty();
  }

  @Test
  void everyExampleFitsItsSchema() {
    assertThat(misfits(DOCUMENT)).isEmpty();
  }

  /** A schema does not know the ranges, nor which fields exclude each other. */
  @Test
  void everyExampleRequestIsOneThatDibsReads() {
    assertThat(OpenApi.functions())
        .isNotEmpty()
        .allSatisfy(
            (name, method) -> {
              JsonNode example =
                  DOCUMENT.at(
                      "/paths/~1" + name + "/post/requestBody/content/application~1json/example");
              Class<?> type = method.getParameterTypes()[0];
              assertThat(read(example, type)).as(name).isInstanceOf(type);
            });
  }

  @Test
  void aFunctionNamesItsScopeAndErrors() {
    JsonNode release = DOCUMENT.at("/paths/~1release/post");
    assertThat(release.path("description").asText()).endsWith("Needs the scope `work`.");
    assertThat(release.at("/responses/409/description").asText()).startsWith("`claim_lost`: The");
    assertThat(release.path("responses").fieldNames())
        .toIterable()
        .contains("400", "503", "default")
        .doesNotContain("404");
  }

  @Test
  void aRenamedRecordKeepsTheNameOfItsSchema() {
    assertThat(
            DOCUMENT
                .at("/components/schemas/CompleteRequest/properties/next/anyOf/0/$ref")
                .asText())
        .isEqualTo("#/components/schemas/NextRequest");
  }

  @Test
  void whatIsMissingGoneOrWrongIsNamed(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("some.yaml"),
        """
        functions:
          enqueue: {description: Adds a job., errors: [lost], request: {queue: q, dealy: 1s}}
          dequeue: {description: Is no more.}
        schemas:
          Enqueued:
            id: [The id.]
            created: [Whether it is new., maybe]
            colour: [Is no more., red]
        """);
    Descriptions some = Descriptions.read(folder);
    JsonNode document = OpenApi.generate(some);

    assertThat(some.faults())
        .contains(
            "function claim lacks a description",
            "function enqueue has the unknown error \"lost\"",
            "function dequeue is described but gone",
            "field Enqueued.id lacks an example",
            "field Enqueued.state lacks a description",
            "field Enqueued.colour is described but gone")
        .doesNotContain(
            "function enqueue lacks a description", "field Enqueued.id lacks a description");
    assertThat(misfits(document))
        .anyMatch(misfit -> misfit.startsWith("$['Enqueued.created']"))
        .anyMatch(misfit -> misfit.contains("dealy"));
  }

  private static Object read(JsonNode request, Class<?> type) {
    return Wire.read(request.toString().getBytes(UTF_8), type);
  }

  /** Validates all examples at once, as the fields of one object. */
  private static List<String> misfits(JsonNode document) {
    ObjectNode schemas = obj();
    ObjectNode examples = obj();
    ObjectNode named = document.at("/components/schemas").deepCopy();
    for (Map.Entry<String, JsonNode> record : named.properties()) {
      // Replies are open to later fields, but an example has no excuse for an unknown one.
      ((ObjectNode) record.getValue()).put("additionalProperties", false);
      for (Map.Entry<String, JsonNode> field : record.getValue().path("properties").properties()) {
        String name = record.getKey() + "." + field.getKey();
        schemas.set(name, field.getValue());
        field.getValue().path("examples").forEach(example -> examples.set(name, example));
      }
    }
    for (Map.Entry<String, JsonNode> path : document.path("paths").properties()) {
      for (JsonNode body : path.getValue().findParents("example")) {
        String name = path.getKey() + " " + schemas.size();
        schemas.set(name, body.path("schema"));
        examples.set(name, body.path("example"));
      }
    }
    String all =
        obj("properties", schemas, "$defs", named)
            .toString()
            .replace("#/components/schemas/", "#/$defs/");
    List<String> misfits = new ArrayList<>();
    JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
        .getSchema(
            all,
            SchemaValidatorsConfig.builder()
                .formatAssertionsEnabled(true)
                .pathType(PathType.JSON_PATH)
                .build())
        .validate(examples)
        .forEach(misfit -> misfits.add(misfit.getMessage()));
    return misfits;
  }
}
