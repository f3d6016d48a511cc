package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.Functions;
import dev.dibs.client.api.Page;
import dev.dibs.client.api.Request;
import dev.dibs.client.wire.Values;
import dev.dibs.testing.openapi.OpenApi;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Holds the client's methods, requests and replies to the server's OpenAPI document. */
class ApiShapeTest {
  private static final JsonNode API = OpenApi.generate();
  private static final Map<Class<?>, Object> SAMPLES =
      Map.ofEntries(
          Map.entry(String.class, "a"),
          Map.entry(String[].class, new String[] {"a"}),
          Map.entry(Object.class, "a"),
          Map.entry(int.class, 1),
          Map.entry(Integer.class, 1),
          Map.entry(boolean.class, true),
          Map.entry(Boolean.class, true),
          Map.entry(BigDecimal.class, BigDecimal.ONE),
          Map.entry(Duration.class, Duration.ofSeconds(1)),
          Map.entry(Instant.class, Instant.EPOCH),
          Map.entry(LocalDate.class, LocalDate.EPOCH),
          Map.entry(ZoneId.class, ZoneId.of("UTC")));

  private final Set<String> faults = new TreeSet<>();
  private final Set<Class<?>> readByReflection = new LinkedHashSet<>();
  private final Map<String, ObjectNode> sent = new HashMap<>();
  private final Values values = new Values(null);
  private String lastCalled = "";

  private final Functions recorder =
      new Functions() {
        @Override
        public JsonNode call(String function, JsonNode request) {
          lastCalled = function;
          sent.computeIfAbsent(function, name -> obj()).setAll((ObjectNode) request);
          return obj();
        }

        @Override
        protected JsonNode toJson(Object value) {
          return values.toJson(value);
        }
      };

  @Test
  void eachFunctionHasAMethodWithItsRequestAndItsReply() throws Exception {
    for (Method method : Functions.class.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers()) && !Modifier.isAbstract(method.getModifiers())) {
        method.invoke(recorder, samples(method.getGenericParameterTypes()));
        assertThat(lastCalled.replace("-", "")).isEqualToIgnoringCase(method.getName());
        checkReply(
            lastCalled, method.getGenericReturnType(), schemaOf(lastCalled, "/responses/200"));
      }
    }
    Set<String> functions = new TreeSet<>();
    API.path("paths").properties().stream()
        .filter(path -> path.getValue().has("post") && path.getKey().matches("/[a-z-]+"))
        .forEach(path -> functions.add(path.getKey().substring(1)));
    compare("functions", sent.keySet(), functions);
    sent.forEach(
        (function, request) -> checkRequest(function, request, schemaOf(function, "/requestBody")));
    assertThat(faults).isEmpty();

    String registered =
        Files.readString(
            Path.of(
                "src/clients/java/src/main/resources/META-INF/native-image/dev.dibs/dibs-client/reflect-config.json"));
    assertThat(readByReflection)
        .hasSizeGreaterThan(50)
        .map(Class::getName)
        .allSatisfy(name -> assertThat(registered).contains('"' + name + '"'));
  }

  private void checkRequest(String at, JsonNode value, JsonNode schema) {
    if (value.isObject()) {
      compare(at + " request", names(value), names(schema.path("properties")));
      for (var field : value.properties()) {
        if (schema.path("properties").has(field.getKey())) {
          checkRequest(
              at + "." + field.getKey(),
              field.getValue(),
              resolve(schema.path("properties").path(field.getKey())));
        }
      }
    } else if (value.isArray()) {
      checkRequest(at, value.get(0), resolve(schema.path("items")));
    } else if (schema.has("enum")) {
      compare(at, Set.of(value.asText().split(",")), constants(schema));
    } else {
      expectType(
          at, value.isTextual() ? "string" : value.isBoolean() ? "boolean" : "integer", schema);
    }
  }

  private void checkReply(String at, Type declared, JsonNode schema) {
    if (declared instanceof ParameterizedType generic) {
      JsonNode list = schema;
      if (generic.getRawType() == Page.class) {
        Set<String> others = names(schema.path("properties"));
        if (!others.remove("cursor") || others.size() != 1) {
          faults.add(at + " is not a page: " + others);
        }
        list = others.isEmpty() ? schema : schema.path("properties").path(others.iterator().next());
      }
      checkReply(at, generic.getActualTypeArguments()[0], resolve(resolve(list).path("items")));
      return;
    }
    Class<?> type = (Class<?>) declared;
    if (type.isEnum()) {
      readByReflection.add(type);
      compare(at, Set.of(constantsOf(type).split(",")), constants(schema));
    } else if (type.isRecord()) {
      readByReflection.add(type);
      checkRecord(type, schema);
    } else if (type == boolean.class) {
      expectType(at, "boolean", schema);
    } else if (type == int.class
        || type == long.class
        || type == Integer.class
        || type == Long.class) {
      expectType(at, "integer", schema);
      if (type != long.class
          && type != Long.class
          && schema.path("format").asText().equals("int64")) {
        faults.add(at + " needs a long");
      }
    } else if (type != JsonNode.class) {
      expectType(at, "string", schema);
      String format = type == Instant.class ? "date-time" : type == LocalDate.class ? "date" : "";
      if (!format.equals(schema.path("format").asText().replaceFirst("^(?!date).*", ""))) {
        faults.add(
            at + " is a " + type.getSimpleName() + ", but has the format " + schema.path("format"));
      }
    }
  }

  private void checkRecord(Class<?> type, JsonNode schema) {
    Set<String> fields = new TreeSet<>();
    for (RecordComponent component : type.getRecordComponents()) {
      String name = component.getName();
      String at = type.getSimpleName() + "." + name;
      fields.add(name);
      JsonNode field = schema.path("properties").path(name);
      if (field.isMissingNode()) {
        continue;
      }
      checkReply(at, component.getGenericType(), resolve(field));
      boolean mayBeNull = field.toString().contains("\"null\"") && !field.has("items");
      boolean mayBeAbsent = !schema.path("required").toString().contains('"' + name + '"');
      // A list, flag or count that is left out reads as empty, false or 0.
      boolean hasDefault =
          component.getType() == List.class || (component.getType().isPrimitive() && !mayBeNull);
      if ((mayBeNull || mayBeAbsent)
          && !hasDefault
          && !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
        faults.add(at + " can be null");
      }
    }
    compare(type.getSimpleName(), fields, names(schema.path("properties")));
  }

  private void expectType(String at, String type, JsonNode schema) {
    if (schema.has("type") && !schema.path("type").toString().contains('"' + type + '"')) {
      faults.add(
          at + " is " + type + " in the client, and " + schema.path("type") + " in the server");
    }
  }

  private void compare(String at, Set<String> client, Set<String> server) {
    client.stream()
        .filter(name -> !server.contains(name))
        .forEach(name -> faults.add(at + ": only the client has " + name));
    server.stream()
        .filter(name -> !client.contains(name))
        .forEach(name -> faults.add(at + ": only the server has " + name));
  }

  private Object[] samples(Type[] types) throws Exception {
    Object[] samples = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      samples[i] = sample(types[i]);
    }
    return samples;
  }

  private Object sample(Type declared) throws Exception {
    if (declared instanceof ParameterizedType list) {
      return List.of(sample(list.getActualTypeArguments()[0]));
    }
    Class<?> type = (Class<?>) declared;
    if (type.isEnum()) {
      return type.getEnumConstants()[0];
    }
    return Request.class.isAssignableFrom(type) ? fullRequest(type) : SAMPLES.get(type);
  }

  /** With every field that a constructor or a setter can give, and for an enum all its values. */
  private Request<?> fullRequest(Class<?> type) throws Exception {
    List<Request<?>> made = new ArrayList<>();
    List<Class<?>> enums = new ArrayList<>();
    for (Constructor<?> constructor : type.getConstructors()) {
      made.add(
          (Request<?>) constructor.newInstance(samples(constructor.getGenericParameterTypes())));
      enums.addAll(List.of(constructor.getParameterTypes()));
    }
    Request<?> request = made.get(0);
    for (Method setter : type.getMethods()) {
      if (!Set.of(Object.class, Request.class).contains(setter.getDeclaringClass())) {
        setter.invoke(request, samples(setter.getGenericParameterTypes()));
        enums.add(setter.getParameterTypes()[0]);
      }
    }
    enums.removeIf(candidate -> !candidate.isEnum());
    for (Request<?> each : made) {
      for (var field : each.toJson(values::toJson).properties()) {
        request.with(field.getKey(), field.getValue());
        enums.stream()
            .filter(
                e -> e.getEnumConstants()[0].toString().equalsIgnoreCase(field.getValue().asText()))
            .forEach(e -> request.with(field.getKey(), constantsOf(e)));
      }
    }
    return request;
  }

  private static String constantsOf(Class<?> type) {
    List<String> names =
        Arrays.stream(type.getEnumConstants())
            .map(c -> c.toString().toLowerCase(Locale.ROOT))
            .toList();
    assertThat(names).last().isEqualTo("unknown");
    return String.join(",", names.subList(0, names.size() - 1));
  }

  private static Set<String> constants(JsonNode schema) {
    Set<String> names = new TreeSet<>();
    schema.path("enum").forEach(name -> names.add(name.asText()));
    names.remove("null");
    return names;
  }

  private static JsonNode schemaOf(String function, String part) {
    return resolve(
        API.path("paths")
            .path("/" + function)
            .at("/post" + part + "/content/application~1json/schema"));
  }

  /** Follows a reference, and takes the first of two types of which the other is null. */
  private static JsonNode resolve(JsonNode schema) {
    for (String choice : List.of("anyOf", "oneOf", "allOf")) {
      if (schema.has(choice)) {
        return resolve(schema.path(choice).path(0));
      }
    }
    return schema.has("$ref") ? resolve(API.at(schema.path("$ref").asText().substring(1))) : schema;
  }

  private static Set<String> names(JsonNode object) {
    Set<String> names = new TreeSet<>();
    object.fieldNames().forEachRemaining(names::add);
    return names;
  }
}
