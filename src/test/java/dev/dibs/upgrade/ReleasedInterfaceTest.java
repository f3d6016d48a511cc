package dev.dibs.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.InProcess;
import dev.dibs.cli.output.Exit;
import dev.dibs.openapi.OpenApi;
import dev.dibs.testing.Trees;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing that the last release offered is removed or narrowed. ReleasedSqlIT has its SQL. */
class ReleasedInterfaceTest {
  private final JsonNode released = Trees.parse(Released.offered("openapi.json"));

  @Test
  void everyFunctionTakesWhatItTookAndAnswersWhatItAnswered() {
    assertThat(OpenApiChanges.breaking(released, OpenApi.generate())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /paths | {'/reap': {}} | /reap is gone
          /paths/~1claim/post | {security: [{apiKey: ['admin']}]} | /claim needs another scope
          /components/schemas/EnqueueRequest | {properties: {}} | /enqueue request.delay is gone
          /components/schemas/EnqueueRequest | {required: ['key']} | request.key is now required
          /components/schemas/EnqueueRequest/properties/delay | {type: 'string'} | request.delay was
          /components/schemas/SetQueueRequest/properties/order/anyOf/0 | {enum: ['oldest']} | order allows only
          /components/schemas/Job | {required: []} | /list-jobs reply.jobs[].id can be absent
          /components/schemas/Job/properties/id | {type: ['string', 'null']} | /get-job reply.id was
          /components/schemas/Problem/properties/code | {enum: ['internal']} | a problem.code allows only
          """)
  void theComparisonNotices(String pointer, String change, String expected) {
    JsonNode changed = released.deepCopy();
    ((ObjectNode) changed.at(pointer)).setAll((ObjectNode) Trees.json(change));

    assertThat(OpenApiChanges.breaking(released, changed)).anyMatch(b -> b.contains(expected));
  }

  /** A line is a command and its flags. One that takes a value ends in "=". */
  @Test
  void everyCommandHasItsFlags() {
    for (String line : Released.offeredLines("flags.txt")) {
      List<String> words = List.of(line.split(" "));
      Stream<String> command = words.stream().skip(1).filter(word -> !word.startsWith("-"));
      Program.Run help =
          InProcess.run(
              new byte[0], Stream.concat(command, Stream.of("--help")).toArray(String[]::new));

      assertThat(help.exitCode()).as("%s: %s", line, help).isZero();
      for (String flag : words.stream().filter(word -> word.startsWith("-")).toList()) {
        assertThat(help.out())
            .as("%s in %s", flag, line)
            .containsPattern(
                "(?m)^ {2,6}(-[\\w-]+, )*" + flag + (flag.endsWith("=") ? "" : "[,\\s\\[]"));
      }
    }
  }

  @Test
  void everyExitCodeMeansWhatItMeant() {
    assertThat(Stream.of(Exit.values()).map(exit -> exit.code() + " " + exit.name()))
        .containsAll(Released.offeredLines("exit-codes.txt"));
  }

  /** What a setting does is for its feature's tests. This holds its name and its default. */
  @Test
  void everySettingIsStillReadAndHasItsDefault() throws IOException {
    String source = mainSource();
    for (String line : Released.offeredLines("settings.txt")) {
      String[] nameAndDefault = line.split("=", 2);
      assertThat(declarationOf(nameAndDefault).matcher(source).find()).as(line).isTrue();
    }
  }

  @Test
  void everyMetricKeepsItsName() throws IOException {
    String source = mainSource();
    // Micrometer's dots become underscores, so either spelling is the same metric.
    assertThat(Released.offeredLines("metrics.txt"))
        .allMatch(
            name ->
                source.contains('"' + name + '"')
                    || source.contains('"' + name.replace('.', '_') + '"'));
  }

  /**
   * The ways to declare one: a property, a method of a mapping, or a name that the code looks up.
   */
  private static Pattern declarationOf(String[] nameAndDefault) {
    String variable = nameAndDefault[0];
    String property = variable.toLowerCase(Locale.ROOT).replaceFirst("_", ".").replace('_', '-');
    String bare = property.replaceFirst("^dibs\\.(guard-)?", "");
    String method =
        Pattern.compile("-(.)")
            .matcher(bare)
            .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    String declared = "(?:@\\w+(?:\\(.*\\))?\\s+)*[\\w<>]+ " + method + "\\(\\);";
    if (nameAndDefault.length == 1) {
      return Pattern.compile(
          "\"%s\"|\"%s\"|Optional<\\w+> %s\\(\\);".formatted(variable, property, method));
    }
    String value = Pattern.quote(nameAndDefault[1]);
    return Pattern.compile(
        String.join(
            "|",
            "(?m)^" + property + "=" + value + "$",
            "\\$\\{" + variable + ":" + value + "}",
            "\"" + bare + "\", \"" + value + "\"",
            "@WithDefault\\(\"" + value + "\"\\)\\s+" + declared));
  }

  private static String mainSource() throws IOException {
    StringBuilder source = new StringBuilder();
    for (String folder : List.of("src/main", "src/clients/java/src/main")) {
      if (Files.exists(Path.of(folder))) {
        try (Stream<Path> files = Files.walk(Path.of(folder))) {
          for (Path file :
              files.filter(f -> f.toString().matches(".*\\.(java|properties)")).toList()) {
            source.append(Files.readString(file, UTF_8));
          }
        }
      }
    }
    return source.toString();
  }
}
