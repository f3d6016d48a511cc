package dev.dibs.openapi;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the document that the server serves, unless the descriptions have faults. */
public final class WriteDocument {
  public static final Path FILE = Path.of("src/main/resources/openapi.json");

  private WriteDocument() {}

  public static void main(String[] arguments) throws IOException {
    Descriptions descriptions = Descriptions.read(Descriptions.FOLDER);
    JsonNode document = OpenApi.generate(descriptions);
    if (!descriptions.faults().isEmpty()) {
      descriptions
          .faults()
          .forEach(fault -> System.err.println(Descriptions.FOLDER + ": " + fault));
      System.exit(1);
    }
    DefaultPrettyPrinter layout =
        new DefaultPrettyPrinter(
                Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER))
            .withObjectIndenter(new DefaultIndenter("  ", "\n"));
    Files.writeString(FILE, new ObjectMapper().writer(layout).writeValueAsString(document) + "\n");
  }
}
