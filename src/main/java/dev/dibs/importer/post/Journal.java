package dev.dibs.importer.post;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A ledger, as import and export use it. */
public interface Journal {
  /** For as long as the visitor returns true. */
  void forEachAccount(Predicate<String> visitor);

  List<String> tokensOf(String account);

  /** Oldest first, as list-transactions gives them. A null token means all of them. */
  void forEachTransaction(String account, @Nullable String token, Consumer<JsonNode> visitor);

  /** Posts or corrects. Keys and whole values make each such call safe to repeat. */
  JsonNode write(String function, JsonNode request);
}
