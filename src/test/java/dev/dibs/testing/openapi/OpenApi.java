package dev.dibs.testing.openapi;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import dev.dibs.testing.openapi.OpenApiSchemas.Direction;
import io.quarkus.funqy.Funq;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes the OpenAPI document from the compiled {@code @Funq} functions and their records. */
public final class OpenApi {
  private static final String DESCRIPTION =
      "Each function is a POST with a JSON object. A server that has no API keys needs none."
          + " Enums are accepted in any letter case.";

  private OpenApi() {}

  public static JsonNode generate() {
    OpenApiSchemas schemas = new OpenApiSchemas();
    ObjectNode paths = obj();
    functions()
        .forEach(
            (name, method) -> paths.set("/" + name, obj("post", operation(name, method, schemas))));
    schemas.named().put("Problem", problem());
    return obj(
        "openapi",
        "3.1.0",
        "info",
        obj("title", "Dibs", "version", "1", "description", DESCRIPTION),
        "paths",
        paths,
        "components",
        obj(
            "securitySchemes", json("{apiKey: {type: 'http', scheme: 'bearer'}}"),
            "responses",
                obj(
                    "Problem",
                    body(
                        "An error.",
                        "application/problem+json",
                        obj("$ref", "#/components/schemas/Problem"))),
            "schemas", schemas.named()));
  }

  private static JsonNode operation(String name, Method method, OpenApiSchemas schemas) {
    Requires requires = method.getAnnotation(Requires.class);
    String scope = Wire.nameOf(requires == null ? Scope.ADMIN : requires.value());
    JsonNode request = schemas.of(method.getAnnotatedParameterTypes()[0], Direction.REQUEST);
    JsonNode reply =
        schemas.of(OpenApiSchemas.argument(method.getAnnotatedReturnType(), 0), Direction.REPLY);
    return obj(
        "operationId", name,
        "tags", arr(scope),
        "security", arr(obj("apiKey", arr(scope)), obj()),
        "requestBody", body("The request.", "application/json", request).put("required", true),
        "responses",
            obj(
                "200",
                body("The reply.", "application/json", reply),
                "default",
                obj("$ref", "#/components/responses/Problem")));
  }

  private static ObjectNode body(String description, String mediaType, JsonNode schema) {
    return obj("description", description, "content", obj(mediaType, obj("schema", schema)));
  }

  private static JsonNode problem() {
    JsonNode text = obj("type", "string");
    JsonNode code =
        obj("type", "string", "enum", Stream.of(ErrorCode.values()).map(Wire::nameOf).toList());
    return obj(
        "type", "object",
        "properties",
            obj("status", obj("type", "integer"), "title", text, "code", code, "detail", text),
        "required", arr("status", "title", "code", "detail"));
  }

  private static Map<String, Method> functions() {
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
