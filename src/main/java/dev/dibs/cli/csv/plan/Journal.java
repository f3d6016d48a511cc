package dev.dibs.cli.csv.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a ledger holds. */
public interface Journal {
  /** For as long as the visitor returns true. */
  void forEachAccount(Predicate<String> visitor);

  List<String> tokensOf(String account);

  /** Oldest first, as list-transactions gives them. A null token means all of them. */
  void forEachTransaction(String account, @Nullable String token, Consumer<JsonNode> visitor);
}
