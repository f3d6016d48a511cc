package dev.dibs.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs the {@code console} blocks of a Markdown page, in order, and holds the real output against
 * the output shown. It knows {@code $ curl localhost:8080/…} with -d, -H and -X, and {@code $ psql
 * "$DATABASE_URL" -Atc "…"}. It needs neither program.
 *
 * <p>Each field shown must be in the reply with the same value, except that instants match by form,
 * and that ids, receipts and cursors stand for the real ones in later commands. A command with no
 * output shown must succeed.
 */
public final class DocsPage {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```console\n(.*?)^```");
  private static final Pattern URL = Pattern.compile("(?:http://)?localhost:8080(/.*)");
  private static final String OPAQUE_FIELD = "id|receipt|cursor|jobId|undoJobId|enqueued|posted";
  private static final String INSTANT = "\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?Z";
  private static final int UNMISTAKABLE_LENGTH = 12;

  private final String markdown;
  private final Map<String, String> realValues = new HashMap<>();

  private record Example(List<String> words, String output) {}

  private DocsPage(String markdown) {
    this.markdown = markdown;
  }

  /** The path is relative to the project's root. */
  public static DocsPage read(String path) {
    return of(Program.read(Path.of(path)));
  }

  public static DocsPage of(String markdown) {
    return new DocsPage(markdown.replace("\r\n", "\n"));
  }

  /** The part under the second-level heading that starts with these words. */
  public DocsPage section(String heading) {
    int start = markdown.indexOf("\n## " + heading);
    assertThat(start).as("the heading \"%s\"", heading).isNotNegative();
    int end = markdown.indexOf("\n## ", start + 1);
    return new DocsPage(markdown.substring(start, end < 0 ? markdown.length() : end));
  }

  /** Runs it on the shared instances, so its names must differ from those on other pages. */
  public List<String> run() {
    return run(Shared.a(), Shared.database());
  }

  /** Returns each command's real output. */
  public List<String> run(Client server, TestDatabase database) {
    List<String> outputs = new ArrayList<>();
    for (Example example : examples()) {
      List<String> words = example.words().stream().map(this::withRealValues).toList();
      try {
        outputs.add(
            switch (words.get(0)) {
              case "curl" -> checkCurl(curl(words, server), example.output());
              case "psql" -> checkPsql(words, database, example.output());
              default -> throw new AssertionError("only curl and psql can be run");
            });
      } catch (AssertionError e) {
        throw new AssertionError("$ " + String.join(" ", words) + "\n" + e.getMessage(), e);
      }
    }
    assertThat(outputs).as("commands in console blocks").isNotEmpty();
    return outputs;
  }

  private List<Example> examples() {
    List<Example> examples = new ArrayList<>();
    Matcher block = BLOCK.matcher(markdown);
    while (block.find()) {
      for (String text : block.group(1).split("(?m)^\\$ ", -1)) {
        if (!text.isBlank()) {
          examples.add(example(text.lines().toList()));
        }
      }
    }
    return examples;
  }

  private static Example example(List<String> lines) {
    for (int end = 1; end <= lines.size(); end++) {
      Optional<List<String>> words = ShellWords.split(String.join("\n", lines.subList(0, end)));
      if (words.isPresent()) {
        return new Example(
            words.get(), String.join("\n", lines.subList(end, lines.size())).strip());
      }
    }
    throw new AssertionError("a quote is never closed in " + lines);
  }

  private static Reply curl(List<String> command, Client server) {
    Client client = server.withHeader("Content-Type", "application/x-www-form-urlencoded");
    String method = "GET";
    String path = "";
    String body = "";
    for (Iterator<String> words = command.listIterator(1); words.hasNext(); ) {
      String word = words.next();
      switch (word) {
        case "-s", "-sS" -> {}
        case "-X" -> method = words.next();
        case "-d" -> {
          body = words.next();
          method = method.equals("GET") ? "POST" : method;
        }
        case "-H" -> {
          String[] header = words.next().split(":", 2);
          client = client.withHeader(header[0], header[1].strip());
        }
        default -> {
          Matcher url = URL.matcher(word);
          assertThat(url.matches()).as("%s is a known flag or URL", word).isTrue();
          path = url.group(1);
        }
      }
    }
    return client.request(method, path, body.getBytes(UTF_8));
  }

  private String checkCurl(Reply reply, String shown) {
    if (shown.isEmpty()) {
      assertThat(reply.status()).as("%s", reply).isBetween(200, 299);
    } else {
      try {
        match("", Trees.parse(shown), reply.json());
      } catch (AssertionError e) {
        throw new AssertionError(e.getMessage() + "\nThe reply was " + reply.body(), e);
      }
    }
    return reply.body();
  }

  private static String checkPsql(List<String> words, TestDatabase database, String shown) {
    assertThat(words).as("the command").hasSize(4).startsWith("psql", "$DATABASE_URL");
    assertThat(words.get(2)).isIn("-c", "-Atc", "-qAtc");
    String output =
        database.rows(words.get(3)).stream()
            .map(row -> String.join("|", row))
            .collect(joining("\n"));
    if (!shown.isEmpty()) {
      assertThat(output).isEqualTo(shown);
    }
    return output;
  }

  private void match(String field, JsonNode shown, JsonNode real) {
    if (shown.isObject() && real.isObject() && !field.matches("payload|result|input")) {
      for (Map.Entry<String, JsonNode> entry : shown.properties()) {
        match(entry.getKey(), entry.getValue(), real.path(entry.getKey()));
      }
    } else if (shown.isArray() && real.isArray()) {
      assertThat(real.size()).as("the length of %s", field).isEqualTo(shown.size());
      for (int i = 0; i < shown.size(); i++) {
        match(field, shown.get(i), real.get(i));
      }
    } else if (shown.isTextual() && real.isTextual() && field.matches(OPAQUE_FIELD)) {
      realValues.put(shown.asText(), real.asText());
    } else if (shown.asText().matches(INSTANT)) {
      assertThat(real.asText()).as(field).matches(INSTANT);
    } else if (!shown.equals(real)) {
      throw new AssertionError("the page shows " + field + " as " + shown + ", but it is " + real);
    }
  }

  private String withRealValues(String word) {
    String result =
        Pattern.compile("(\"id\":\\s*\")([^\"]+)")
            .matcher(word)
            .replaceAll(id -> "$1" + realValues.getOrDefault(id.group(2), "$2"));
    for (Map.Entry<String, String> value : realValues.entrySet()) {
      if (value.getKey().length() >= UNMISTAKABLE_LENGTH) {
        result = result.replace(value.getKey(), value.getValue());
      }
    }
    return result;
  }
}
