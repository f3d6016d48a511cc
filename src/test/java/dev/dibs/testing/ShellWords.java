package dev.dibs.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Splits a command into words as a shell would, for quotes and backslashes only. */
final class ShellWords {
  private ShellWords() {}

  /** Empty while the command goes on in the next line. */
  static Optional<List<String>> split(String command) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    char quote = 0;
    int at = 0;
    while (at < command.length()) {
      char c = command.charAt(at++);
      if (c == '\\' && quote != '\'') {
        if (at == command.length()) {
          return Optional.empty();
        }
        char escaped = command.charAt(at++);
        if (escaped != '\n') {
          word.append(escaped);
        }
      } else if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '\'' || c == '"')) {
        quote = c;
      } else if (quote == 0 && Character.isWhitespace(c)) {
        flush(word, words);
      } else {
        word.append(c);
      }
    }
    flush(word, words);
    return quote == 0 ? Optional.of(words) : Optional.empty();
  }

  private static void flush(StringBuilder word, List<String> words) {
    if (!word.isEmpty()) {
      words.add(word.toString());
      word.setLength(0);
    }
  }
}
