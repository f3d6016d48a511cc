package dev.dibs.openapi;

import static dev.dibs.openapi.Nodes.arr;
import static dev.dibs.openapi.Nodes.obj;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.Patch;
import dev.dibs.api.json.Wire;
import dev.dibs.job.claim.ClaimSpec;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON Schemas of request and reply records, as {@link Wire} reads and writes them. */
final class OpenApiSchemas {
  enum Direction {
    REQUEST,
    REPLY
  }

  private static final Map<Class<?>, ObjectNode> SCALARS =
      Map.ofEntries(
          Map.entry(String.class, obj("type", "string")),
          Map.entry(boolean.class, obj("type", "boolean")),
          Map.entry(Boolean.class, obj("type", "boolean")),
          Map.entry(int.class, obj("type", "integer", "format", "int32")),
          Map.entry(Integer.class, obj("type", "integer", "format", "int32")),
          Map.entry(long.class, obj("type", "integer", "format", "int64")),
          Map.entry(Long.class, obj("type", "integer", "format", "int64")),
          Map.entry(double.class, obj("type", "number")),
          Map.entry(Double.class, obj("type", "number")),
          Map.entry(Instant.class, obj("type", "string", "format", "date-time")),
          Map.entry(LocalDate.class, obj("type", "string", "format", "date")),
          Map.entry(Json.class, obj("description", "Any JSON.")));

  /**
   * Generated clients name their types after the schemas, so a released name outlives its record's.
   */
  private static final Map<Class<?>, String> RELEASED_NAMES =
      Map.of(ClaimSpec.class, "NextRequest");

  private final Map<String, JsonNode> named = new TreeMap<>();
  private final Map<String, Class<?>> owners = new HashMap<>();

  /** The schemas that references made so far point to. */
  Map<String, JsonNode> named() {
    return named;
  }

  ObjectNode of(AnnotatedType type, Direction direction) {
    Class<?> raw = rawClass(type);
    ObjectNode scalar = SCALARS.get(raw);
    if (scalar != null) {
      return scalar.deepCopy();
    } else if (raw == Duration.class) {
      return direction == Direction.REQUEST
          ? textOrNumber("A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds.")
          : obj("type", "string", "pattern", "^([0-9]+(d|h|m|s|ms))+$");
    } else if (raw == BigDecimal.class) {
      return direction == Direction.REQUEST
          ? textOrNumber("A decimal with up to 24 digits on each side of the point.")
          : obj("type", "string", "pattern", "^-?[0-9]+(\\.[0-9]*[1-9])?$");
    } else if (raw.isEnum()) {
      return obj(
          "type",
          "string",
          "enum",
          Stream.of(raw.getEnumConstants())
              .map(constant -> Wire.nameOf((Enum<?>) constant))
              .toList());
    } else if (raw == List.class) {
      return obj("type", "array", "items", of(argument(type, 0), direction));
    } else if (raw == Map.class) {
      return obj("type", "object", "additionalProperties", of(argument(type, 1), direction));
    } else if (raw == Patch.class) {
      return of(argument(type, 0), direction);
    } else if (raw.isRecord()) {
      return reference(raw, direction);
    }
    throw new IllegalStateException("no schema is known for " + type);
  }

  static AnnotatedType argument(AnnotatedType generic, int index) {
    return ((AnnotatedParameterizedType) generic).getAnnotatedActualTypeArguments()[index];
  }

  private ObjectNode reference(Class<?> record, Direction direction) {
    boolean needsSuffix = direction == Direction.REQUEST && !record.getName().endsWith("Request");
    String name =
        RELEASED_NAMES.getOrDefault(record, record.getSimpleName() + (needsSuffix ? "Input" : ""));
    if (owners.getOrDefault(name, record) != record) {
      name = record.getNestHost().getSimpleName() + name;
    }
    Class<?> owner = owners.putIfAbsent(name, record);
    if (owner == null) {
      named.put(name, object(record, direction));
    } else if (owner != record) {
      throw new IllegalStateException(record + " and " + owner + " need different names");
    }
    return obj("$ref", "#/components/schemas/" + name);
  }

  private ObjectNode object(Class<?> record, Direction direction) {
    ObjectNode properties = obj();
    ArrayNode required = arr();
    addFields(record, direction, properties, required);
    ObjectNode schema = obj("type", "object", "properties", properties);
    if (!required.isEmpty()) {
      schema.set("required", required);
    }
    // Replies stay open, since a later release may add fields.
    return direction == Direction.REQUEST ? schema.put("additionalProperties", false) : schema;
  }

  private void addFields(
      Class<?> record, Direction direction, ObjectNode properties, ArrayNode required) {
    for (RecordComponent component : record.getRecordComponents()) {
      Method accessor = component.getAccessor();
      if (accessor.isAnnotationPresent(JsonUnwrapped.class)) {
        addFields(component.getType(), direction, properties, required);
      } else if (!accessor.isAnnotationPresent(JsonIgnore.class)) {
        JsonProperty renamed = accessor.getAnnotation(JsonProperty.class);
        String name = renamed == null ? component.getName() : renamed.value();
        boolean nullable =
            component.getType() == Patch.class
                || component.getAnnotatedType().isAnnotationPresent(Nullable.class);
        JsonInclude include =
            accessor.isAnnotationPresent(JsonInclude.class)
                ? accessor.getAnnotation(JsonInclude.class)
                : record.getAnnotation(JsonInclude.class);
        boolean leftOut =
            direction == Direction.REPLY
                && include != null
                && (nullable || include.value() != JsonInclude.Include.NON_NULL);

        ObjectNode schema = of(component.getAnnotatedType(), direction);
        properties.set(name, nullable && !leftOut ? orNull(schema) : schema);
        if (direction == Direction.REQUEST ? !nullable : !leftOut) {
          required.add(name);
        }
      }
    }
  }

  private static ObjectNode orNull(ObjectNode schema) {
    if (schema.has("$ref") || schema.has("enum")) {
      return obj("anyOf", arr(schema, obj("type", "null")));
    }
    JsonNode type = schema.path("type");
    if (type instanceof ArrayNode types) {
      types.add("null");
    } else if (type.isTextual()) {
      schema.set("type", arr(type, "null"));
    }
    return schema;
  }

  private static ObjectNode textOrNumber(String description) {
    return obj("type", arr("string", "number"), "description", description);
  }

  private static Class<?> rawClass(AnnotatedType type) {
    return (Class<?>)
        (type.getType() instanceof ParameterizedType generic
            ? generic.getRawType()
            : type.getType());
  }
}
