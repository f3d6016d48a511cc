package dev.dibs.api;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Ids are opaque strings to callers, and numbers in the database. */
public final class Ids {
  private Ids() {}

  /** A string that is no id names nothing, so it is not found. */
  public static long parse(String id, String thing) {
    long number = numberOrZero(id);
    if (number == 0) {
      throw Problem.notFound("no " + thing + " has this id");
    }
    return number;
  }

  /** Zero, which no row has, for anything but an id in its one spelling. */
  public static long numberOrZero(String id) {
    if (id.length() > 18 || id.startsWith("0")) {
      return 0;
    }
    long number = 0;
    for (int i = 0; i < id.length(); i++) {
      char digit = id.charAt(i);
      if (digit < '0' || digit > '9') {
        return 0;
      }
      number = number * 10 + (digit - '0');
    }
    return number;
  }

  public static List<String> format(Long @Nullable [] ids) {
    return ids == null ? List.of() : Arrays.stream(ids).map(String::valueOf).toList();
  }
}
