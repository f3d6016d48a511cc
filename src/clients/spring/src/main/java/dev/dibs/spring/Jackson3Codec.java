package dev.dibs.spring;

import dev.dibs.client.api.Codec;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Boot 4's mapper, with the same guards against a spoilt number that the client gives Boot 3's. */
record Jackson3Codec(JsonMapper mapper) implements Codec {
  @Override
  public String write(Object value) throws IOException {
    try {
      return mapper
          .writer()
          .without(SerializationFeature.INDENT_OUTPUT)
          .without(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
          // Jackson 3 would write {} for an object whose fields it cannot see.
          .with(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .writeValueAsString(value);
    } catch (JacksonException e) {
      throw new IOException(e.getOriginalMessage(), e);
    }
  }

  @Override
  public @Nullable Object read(String json, Type type) throws IOException {
    try {
      return mapper
          .readerFor(mapper.constructType(type))
          .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .readValue(json);
    } catch (JacksonException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
