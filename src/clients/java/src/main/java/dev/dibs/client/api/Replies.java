package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads replies into their records. The application's ObjectMapper has no say in this, since its
 * naming rules and modules are for its own types.
 */
final class Replies {
  private static final Pattern DURATION_PART = Pattern.compile("(\\d+)(ms|[smhd])");
  private static final Map<String, Long> UNIT_MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private Replies() {}

  static <T> T read(JsonNode object, Class<T> type) {
    Constructor<?> constructor = type.getDeclaredConstructors()[0];
    Parameter[] fields = constructor.getParameters();
    Object[] values = new Object[fields.length];
    for (int i = 0; i < fields.length; i++) {
      values[i] = value(object.path(fields[i].getName()), fields[i].getParameterizedType());
    }
    try {
      return type.cast(constructor.newInstance(values));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot make a " + type.getName(), e);
    }
  }

  static <T> List<T> readAll(JsonNode array, Class<T> type) {
    return StreamSupport.stream(array.spliterator(), false)
        .map(item -> type.cast(value(item, type)))
        .toList();
  }

  /** A field that is left out reads as null, or else as 0, false or an empty list. */
  private static @Nullable Object value(JsonNode node, Type declared) {
    if (declared instanceof ParameterizedType list) {
      return readAll(node, (Class<?>) list.getActualTypeArguments()[0]);
    }
    Class<?> type = (Class<?>) declared;
    if (type == JsonNode.class) {
      return node.isMissingNode() ? null : node;
    } else if ((node.isMissingNode() || node.isNull()) && !type.isPrimitive()) {
      return null;
    } else if (type.isEnum()) {
      return constant(node.asText(), type.getEnumConstants());
    }
    return switch (type.getName()) {
      case "java.lang.String" -> node.asText();
      case "boolean", "java.lang.Boolean" -> Boolean.valueOf(node.asBoolean());
      case "int", "java.lang.Integer" -> Integer.valueOf(node.asInt());
      case "long", "java.lang.Long" -> Long.valueOf(node.asLong());
      case "double", "java.lang.Double" -> Double.valueOf(node.asDouble());
      case "java.math.BigDecimal" -> new BigDecimal(node.asText());
      case "java.time.Instant" -> Instant.parse(node.asText());
      case "java.time.LocalDate" -> LocalDate.parse(node.asText());
      case "java.time.Duration" -> duration(node.asText());
      default -> read(node, type);
    };
  }

  /** The last constant of each enum is UNKNOWN. */
  private static Object constant(String name, Object[] constants) {
    return Arrays.stream(constants)
        .filter(constant -> constant.toString().equalsIgnoreCase(name))
        .findFirst()
        .orElse(constants[constants.length - 1]);
  }

  private static Duration duration(String text) {
    long millis = 0;
    Matcher part = DURATION_PART.matcher(text);
    while (part.find()) {
      millis += Long.parseLong(part.group(1)) * UNIT_MILLIS.getOrDefault(part.group(2), 0L);
    }
    return Duration.ofMillis(millis);
  }
}
