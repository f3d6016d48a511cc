package dev.dibs.openapi;

import static dev.dibs.openapi.Nodes.obj;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.json.Wire;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The errors of the OpenAPI document: a response for each status, which names its codes. */
final class ErrorResponses {
  private static final List<ErrorCode> OF_ANY_CALL =
      Stream.of(ErrorCode.values())
          .filter(code -> code.status() != 404 && code.status() != 409)
          .toList();

  private final Descriptions descriptions;

  ErrorResponses(Descriptions descriptions) {
    this.descriptions = descriptions;
  }

  /** Those that the operations refer to. */
  ObjectNode shared() {
    ObjectNode responses = obj("Problem", response("An error."));
    byStatus(OF_ANY_CALL)
        .forEach((status, codes) -> responses.set("Problem" + status, response(codes)));
    return responses;
  }

  /** Those of one operation, which has the named codes besides those of any call. */
  ObjectNode of(String operation, JsonNode names) {
    List<ErrorCode> codes = new ArrayList<>(OF_ANY_CALL);
    for (JsonNode name : names) {
      Stream.of(ErrorCode.values())
          .filter(code -> Wire.nameOf(code).equals(name.asText()))
          .findFirst()
          .ifPresentOrElse(
              codes::add, () -> descriptions.fault(operation + " has the unknown error " + name));
    }
    ObjectNode responses = obj();
    byStatus(codes)
        .forEach(
            (status, same) ->
                responses.set(
                    status.toString(),
                    OF_ANY_CALL.containsAll(same)
                        ? reference("Problem" + status)
                        : response(same)));
    responses.set("default", reference("Problem"));
    return responses;
  }

  private static Map<Integer, List<ErrorCode>> byStatus(List<ErrorCode> codes) {
    return codes.stream().distinct().collect(groupingBy(ErrorCode::status, TreeMap::new, toList()));
  }

  private JsonNode response(List<ErrorCode> codes) {
    return response(
        codes.stream()
            .map(Wire::nameOf)
            .map(code -> "`" + code + "`: " + descriptions.error(code))
            .collect(joining(" ")));
  }

  private static JsonNode response(String description) {
    JsonNode schema = obj("$ref", "#/components/schemas/Problem");
    return obj(
        "description",
        description,
        "content",
        obj("application/problem+json", obj("schema", schema)));
  }

  private static JsonNode reference(String name) {
    return obj("$ref", "#/components/responses/" + name);
  }
}
