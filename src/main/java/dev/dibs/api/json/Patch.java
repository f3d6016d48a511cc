package dev.dibs.api.json;

import org.jspecify.annotations.Nullable;

/** A field of a request that changes only what it names: absent, null or a value. */
public record Patch<T>(boolean given, @Nullable T value) {
  public static <T> Patch<T> absent() {
    return new Patch<>(false, null);
  }
}
