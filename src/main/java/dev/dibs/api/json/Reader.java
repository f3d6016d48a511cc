package dev.dibs.api.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;

/**
 * Reads the value at the parser's current token, which is not null, and stops on its last token.
 */
@FunctionalInterface
interface Reader {
  Object read(JsonParser parser, byte[] source) throws IOException;
}
