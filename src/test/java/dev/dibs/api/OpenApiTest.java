package dev.dibs.api;

import static dev.dibs.testing.Trees.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dibs.testing.openapi.OpenApi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class OpenApiTest {
  private static final Path DOCUMENT = Path.of("src/main/resources/openapi.json");

  @Test
  void theCheckedInDocumentDescribesTheFunctionsAsTheyAre() throws IOException {
    JsonNode current = OpenApi.generate();
    if (System.getProperty("openapi.write") != null) {
      DefaultPrettyPrinter layout =
          new DefaultPrettyPrinter(
                  Separators.createDefaultInstance()
                      .withObjectFieldValueSpacing(Separators.Spacing.AFTER))
              .withObjectIndenter(new DefaultIndenter("  ", "\n"));
      Files.writeString(
          DOCUMENT, new ObjectMapper().writer(layout).writeValueAsString(current) + "\n");
    }
    assertThat(parse(Files.readString(DOCUMENT)))
        .withFailMessage(
            "%s is stale: run ./mvnw test -Dtest=OpenApiTest -Dopenapi.write", DOCUMENT)
        .isEqualTo(current);
  }
}
