package dev.dibs.openapi;

import static dev.dibs.openapi.Nodes.arr;
import static dev.dibs.openapi.Nodes.obj;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import dev.dibs.openapi.OpenApiSchemas.Direction;
import io.quarkus.funqy.Funq;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Makes the OpenAPI document from the compiled {@code @Funq} functions, their records and their
 * {@link Descriptions}.
 */
public final class OpenApi {
  private static final String DESCRIPTION =
      "Each function is a POST with a JSON object. A server that has no API keys needs none."
          + " Enums are accepted in any letter case."
          + " A call whose reply was lost may be repeated if its function has `x-repeatable` and the request meets that rule:"
          + " it gives one of the fields in `with`, and no field has a value listed in `unless`."
          + " With `each`, the rule is about every record in that field.";

  private final OpenApiSchemas schemas = new OpenApiSchemas();
  private final Descriptions descriptions;
  private final FieldDescriber fields;
  private final ErrorResponses errors;

  private OpenApi(Descriptions descriptions) {
    this.descriptions = descriptions;
    this.fields = new FieldDescriber(schemas.named(), descriptions);
    this.errors = new ErrorResponses(descriptions);
  }

  /** The whole document. What lacks a description goes without one. */
  public static JsonNode generate() {
    return generate(Descriptions.read(Descriptions.FOLDER));
  }

  public static JsonNode generate(Descriptions descriptions) {
    return new OpenApi(descriptions).document();
  }

  /** Only what the code says, so that a slip in a description file fails no other test. */
  public static JsonNode undescribed() {
    return generate(Descriptions.none());
  }

  private JsonNode document() {
    ObjectNode paths = obj();
    functions()
        .forEach((name, method) -> paths.set("/" + name, obj("post", function(name, method))));
    for (Map.Entry<String, JsonNode> route : descriptions.routes().properties()) {
      JsonNode entry = route.getValue();
      JsonNode operation =
          operation(
              "route " + route.getKey(),
              entry,
              entry.path("scope").asText(),
              entry.path("operation").deepCopy());
      paths.set(route.getKey(), obj("post", operation));
    }
    schemas.named().put("Problem", problem());
    schemas.named().keySet().forEach(fields::describe);
    return obj(
        "openapi",
        "3.1.0",
        "info",
        obj("title", "Dibs", "version", "1", "description", DESCRIPTION),
        "paths",
        paths,
        "components",
        obj(
            "securitySchemes", obj("apiKey", obj("type", "http", "scheme", "bearer")),
            "responses", errors.shared(),
            "schemas", schemas.named()));
  }

  private JsonNode function(String name, Method method) {
    Requires requires = method.getAnnotation(Requires.class);
    String scope = Wire.nameOf(requires == null ? Scope.ADMIN : requires.value());
    JsonNode request = schemas.of(method.getAnnotatedParameterTypes()[0], Direction.REQUEST);
    JsonNode reply =
        schemas.of(OpenApiSchemas.argument(method.getAnnotatedReturnType(), 0), Direction.REPLY);
    JsonNode entry = descriptions.function(name);
    ObjectNode operation =
        obj(
            "operationId", name,
            "requestBody",
                body("The request.", request, entry.path("request")).put("required", true),
            "responses", obj("200", body("The reply.", reply, entry.path("reply"))));
    boolean onlyReads = scope.equals("read") || scope.equals("any");
    JsonNode repeatable = onlyReads ? obj() : descriptions.repeatable(name);
    if (!repeatable.isMissingNode()) {
      operation.set("x-repeatable", repeatable);
    }
    return operation("function " + name, entry, scope, operation);
  }

  /** Adds what functions and other routes have alike: the description, the scope and the errors. */
  private JsonNode operation(String subject, JsonNode entry, String scope, ObjectNode operation) {
    String description = descriptions.text(entry.path("description"), subject);
    operation.withObjectProperty("responses").setAll(errors.of(subject, entry.path("errors")));
    return obj(
            "operationId", operation.path("operationId"),
            "description",
                (description
                        + (scope.equals("any")
                            ? " Any key may call it."
                            : " Needs the scope `" + scope + "`."))
                    .strip(),
            "tags", arr(scope),
            "security", arr(obj("apiKey", arr(scope)), obj()))
        .setAll(operation);
  }

  private ObjectNode body(String description, JsonNode schema, JsonNode given) {
    JsonNode example = given.isMissingNode() ? fields.example(schema) : given;
    return obj(
        "description",
        description,
        "content",
        obj("application/json", obj("schema", schema, "example", example)));
  }

  private static JsonNode problem() {
    JsonNode code =
        obj("type", "string", "enum", Stream.of(ErrorCode.values()).map(Wire::nameOf).toList());
    return obj(
        "type", "object",
        "properties",
            obj(
                "status",
                obj("type", "integer"),
                "title",
                obj("type", "string"),
                "code",
                code,
                "detail",
                obj("type", "string")),
        "required", arr("status", "title", "code", "detail"));
  }

  /** Every function, by name. */
  public static Map<String, Method> functions() {
    Map<String, Method> functions = new TreeMap<>();
    try {
      Path root = Path.of(Wire.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
          // Loading only the classes that mention the annotation keeps this quick.
          if (Files.readString(file, ISO_8859_1).contains(Funq.class.descriptorString())) {
            String name =
                root.relativize(file).toString().replaceAll("[/\\\\]", ".").replace(".class", "");
            Stream.of(Class.forName(name, false, Wire.class.getClassLoader()).getMethods())
                .filter(method -> method.isAnnotationPresent(Funq.class))
                .forEach(method -> functions.put(method.getAnnotation(Funq.class).value(), method));
          }
        }
      }
    } catch (IOException | URISyntaxException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
    return functions;
  }
}
