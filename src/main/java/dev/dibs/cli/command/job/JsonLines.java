package dev.dibs.cli.command.job;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.input.TextFile;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.client.wire.Json;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a file of payloads: one JSON value a line, or a value over several as jq prints it. */
final class JsonLines {
  static final int PAYLOAD_BYTES = 1 << 20;

  /** Indentation can make a payload's text much longer than the payload. */
  private static final int LONGEST_TEXT = 4 * PAYLOAD_BYTES;

  private static final int DEEPEST = 100;

  /** What a JSON array at the top level stands for. */
  @RegisterForReflection
  enum TopArrays {
    SPLIT,
    KEEP
  }

  private final TextFile file;
  private final @Nullable TopArrays arrays;
  private long line = 1;

  JsonLines(TextFile file, @Nullable TopArrays arrays) {
    this.file = file;
    this.arrays = arrays;
  }

  /** A {@link Failure} that the visitor throws gets the line of its payload. */
  void forEach(Consumer<JsonNode> visitor) throws IOException {
    try (JsonParser parser = Json.parser(file.reader())) {
      refuseLoneArray();
      long lastLine = 0;
      while (parser.nextToken() != null) {
        line = parser.currentTokenLocation().getLineNr();
        if (line == lastLine) {
          throw Failure.badInput("there is a second value on the line");
        }
        if (arrays == TopArrays.SPLIT && parser.currentToken() == JsonToken.START_ARRAY) {
          while (parser.nextToken() != JsonToken.END_ARRAY) {
            visitor.accept(payloadAt(parser));
          }
        } else {
          visitor.accept(payloadAt(parser));
        }
        lastLine = parser.currentTokenLocation().getLineNr();
        line = 0;
      }
    } catch (JsonProcessingException e) {
      // Within a value, the parser may notice a missing bracket only on a later line.
      long noticed = e.getLocation() == null ? line : e.getLocation().getLineNr();
      String later = line > 0 && noticed > line ? " (on line " + noticed + ")" : "";
      throw fault(line > 0 ? line : noticed, "not JSON: " + JsonTrees.explain(e) + later);
    } catch (Failure e) {
      throw fault(line, e.reason());
    }
  }

  /** A file that is one array may be one job or many. */
  private void refuseLoneArray() throws IOException {
    line = 0;
    if (arrays != null) {
      return;
    }
    try (JsonParser parser = Json.parser(file.reader())) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        long start = parser.currentTokenLocation().getLineNr();
        if (parser.skipChildren().nextToken() == null) {
          line = start;
          throw Failure.badInput(
              "the file is one JSON array. Use --arrays split for a job per item, or --arrays keep"
                  + " for one job");
        }
      }
    }
  }

  private JsonNode payloadAt(JsonParser parser) throws IOException {
    line = parser.currentTokenLocation().getLineNr();
    JsonNode payload = Json.read(parser, parser.currentLocation().getCharOffset() + LONGEST_TEXT);
    if (JsonTrees.bytes(payload).length > PAYLOAD_BYTES) {
      throw Failure.badInput("the payload is over 1 MiB");
    } else if (depthOf(payload) > DEEPEST) {
      throw Failure.badInput("the payload is nested over 100 levels deep");
    }
    return payload;
  }

  private static int depthOf(JsonNode value) {
    int deepest = 0;
    for (JsonNode child : value) {
      deepest = Math.max(deepest, depthOf(child));
    }
    return value.isContainerNode() ? deepest + 1 : 0;
  }

  private Failure fault(long faultyLine, String reason) {
    return Failure.badInput(
        "nothing was enqueued: " + file.name() + ", line " + faultyLine + ": " + reason);
  }
}
