package dev.dibs.api;

import static dev.dibs.testing.Trees.parse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.openapi.OpenApi;
import dev.dibs.openapi.WriteDocument;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class OpenApiTest {
  @Test
  void theCheckedInDocumentDescribesTheFunctionsAsTheyAre() throws IOException {
    assertThat(parse(Files.readString(WriteDocument.FILE)))
        .withFailMessage("%s is out of date: run src/openapi/generate", WriteDocument.FILE)
        .isEqualTo(parse(OpenApi.generate().toString()));
  }
}
