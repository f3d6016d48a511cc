package dev.dibs.client.api;

import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Reads and writes payloads and results. Both ways throw for a value that does not fit. */
public interface Codec {
  String write(Object value) throws IOException;

  @Nullable Object read(String json, Type type) throws IOException;
}
