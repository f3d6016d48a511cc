package dev.dibs.testing.openapi;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaValidatorsConfig;
import com.networknt.schema.SpecVersion;
import dev.dibs.openapi.OpenApi;
import dev.dibs.testing.Client;
import dev.dibs.testing.Reply;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Holds replies against an OpenAPI document. A field that the document lacks is a fault too. */
public final class ReplyChecker {
  private static final int SAMPLED_BYTES = 100_000;

  private final JsonNode document;
  private final Map<String, JsonSchema> schemas = new ConcurrentHashMap<>();
  private final Map<String, Integer> seen = new ConcurrentHashMap<>();

  /** The one that {@link Client} uses. It is made on first use. */
  public static final class OfThisBuild {
    public static final ReplyChecker CHECKER = new ReplyChecker(OpenApi.undescribed());

    private OfThisBuild() {}
  }

  public ReplyChecker(JsonNode openApi) {
    document = openApi.deepCopy();
    document
        .at("/components/schemas")
        .forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
  }

  public void check(String function, Reply reply) {
    JsonNode responses = document.at("/paths/~1" + function + "/post/responses");
    assertThat(responses.isObject()).as("the document has %s", function).isTrue();
    JsonNode response =
        reply.status() == 200
            ? responses.path("200")
            : document.at("/components/responses/Problem");
    String mediaType = reply.header("Content-Type");
    JsonNode reference = response.path("content").path(mediaType).at("/schema/$ref");
    assertThat(reference.isTextual())
        .as("%s may answer %s as %s", function, reply.status(), mediaType)
        .isTrue();
    assertThat(schemas.computeIfAbsent(reference.asText(), this::compile).validate(reply.json()))
        .as("departures from the OpenAPI document in the reply of %s: %s", function, reply)
        .isEmpty();
  }

  /** Checks a function's first replies of each status, and one in twenty after those. */
  public void sample(String path, Reply reply) {
    if (document.path("paths").has(path) && reply.body().length() < SAMPLED_BYTES) {
      int count = seen.merge(path + reply.status(), 1, Integer::sum);
      if (count <= 100 || count % 20 == 0) {
        check(path.substring(1), reply);
      }
    }
  }

  private JsonSchema compile(String reference) {
    JsonNode root = obj("$ref", reference, "$defs", document.at("/components/schemas"));
    return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
        .getSchema(
            root.toString().replace("#/components/schemas/", "#/$defs/"),
            SchemaValidatorsConfig.builder().formatAssertionsEnabled(true).build());
  }
}
