package dev.dibs.cli.command;

import static dev.dibs.cli.output.JsonTrees.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Durations;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.cli.output.Terminal;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options, with messages that show the right form. */
public final class Arguments {
  private Arguments() {}

  public static Duration duration(String text) {
    try {
      return Durations.parse(text);
    } catch (Problem problem) {
      throw new TypeConversionException("'" + text + "' " + problem.detail());
    }
  }

  public static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw new TypeConversionException("'" + text + "' is not a zone like Europe/Paris or +01:00");
    }
  }

  public static Charset charset(String text) {
    try {
      return Charset.forName(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException("'" + text + "' is not an encoding like windows-1252");
    }
  }

  /** JSON given as an argument, or on standard input if the argument is "-". */
  public static JsonNode json(String name, String argument, Terminal terminal) throws IOException {
    return argument.equals("-") ? jsonFile("-", terminal) : JsonTrees.parseArgument(name, argument);
  }

  /** The JSON in a file, or on standard input if the path is "-". */
  public static JsonNode jsonFile(String path, Terminal terminal) throws IOException {
    try (TextFile input = TextFile.open(path, terminal.in(), UTF_8)) {
      return JsonTrees.parseArgument(input.name(), input.text());
    }
  }
}
