package dev.dibs.importer.cell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The word lists in the resource formats/words, by their names. */
public final class Lexicon {
  private static final Map<String, String> LISTS =
      resource("words")
          .lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .map(line -> line.split(" = ", 2))
          .collect(Collectors.toMap(line -> line[0], line -> line[1], (a, b) -> a + " " + b));
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private Lexicon() {}

  /** Null if no list has this name. */
  public static @Nullable String find(String name) {
    return LISTS.get(name);
  }

  public static List<String> list(String name) {
    return Cells.list(Objects.requireNonNull(find(name), name));
  }

  public static boolean has(String name, String word) {
    return PATTERNS
        .computeIfAbsent(name, n -> Pattern.compile(String.join("|", list(n))))
        .matcher(word)
        .matches();
  }

  public static boolean hasAny(String name, List<String> words) {
    return words.stream().anyMatch(word -> has(name, word));
  }

  /** The text of a file in the resource folder formats. */
  public static String resource(String name) {
    return Uncheck.get(() -> IOUtils.resourceToString("/formats/" + name, UTF_8));
  }
}
