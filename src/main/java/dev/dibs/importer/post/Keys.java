package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.api.Text;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Terms;
import io.netty.util.collection.LongObjectHashMap;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/**
 * The keys that make an import repeatable. Ledgers keep them for ever, so a change to how they are
 * made would post every old file again.
 */
public final class Keys {
  private static final String IMPORTED = "csv-";
  private static final String STAND_IN = "dibs-";

  private Keys() {}

  /**
   * The start of the key of a row that has none: what it says, whatever its spelling and its place
   * in the file. The count of identical rows so far completes it.
   */
  static String stemOf(long minute, Terms terms) {
    return IMPORTED + hex(minute + "|" + terms.canonical(), 12) + "-";
  }

  /** What ends the key of a row that has the broker's id: its layout, and the id. */
  static String tagOf(String layout, String id) {
    return id.isEmpty() ? "" : layout + hex(id, 6);
  }

  /** Ids can be compared only between files with the same columns. */
  static String layoutOf(List<String> titles, String idColumn) {
    return "." + hex(Cells.letters(String.join("", titles) + idColumn), 3) + ".";
  }

  static String tagIn(String key) {
    int start = isImported(key) ? key.indexOf('.') : -1;
    return start < 0 ? "" : key.substring(start).split("@", 2)[0];
  }

  /** The part of a tag that stands for the broker's id, in whatever layout. */
  static String idIn(String tag) {
    return tag.substring(tag.lastIndexOf('.') + 1);
  }

  /** The key of a trade that is posted on this day in place of one that is voided. */
  static String redated(Trade trade) {
    return trade.key() + "@" + trade.date();
  }

  /** The key of a listed transaction, or one that stands for it if it was posted without. */
  public static String of(JsonNode transaction) {
    if (transaction.hasNonNull("key")) {
      return text(transaction, "key");
    }
    String side = text(transaction, "side");
    JsonNode other = transaction.path("counterpart");
    // Both sides of a transfer have the key of the side that leaves, as when it is posted with one.
    JsonNode out = side.equals("transfer_in") ? other : transaction;
    JsonNode in = side.equals("transfer_in") ? transaction : other;
    // Another ledger has the same ids, but not at the same instants. The sides share no instant.
    String mark =
        side.startsWith("transfer")
            ? String.join(
                "|",
                text(transaction, "date"),
                text(out, "account"),
                text(out, "token"),
                text(in, "account"),
                text(in, "token"))
            : text(transaction, "postedAt");
    return STAND_IN + text(out, "id") + "-" + hex(text(out, "id") + "|" + mark, 6);
  }

  static boolean isStandIn(String key) {
    return key.startsWith(STAND_IN);
  }

  static boolean isImported(String key) {
    return key.startsWith(IMPORTED);
  }

  /** A step of SplitMix64, in which every bit of the input moves half of the output's. */
  static long mix(long hash, long more) {
    long mixed = hash + more + 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  /** A map from hashes, whose keys are not boxed, so that a million entries fit a small heap. */
  static Map<Long, Integer> newTally() {
    return new LongObjectHashMap<>(16, 0.75f);
  }

  /** Eight bytes that stand for the text in a tally. */
  static long hash(String... texts) {
    long hash = 0;
    for (String text : texts) {
      for (int i = 0; i < text.length(); i++) {
        hash = mix(hash, text.charAt(i));
      }
      hash = mix(hash, -1);
    }
    return hash;
  }

  static long hash(Position position, LocalDate date) {
    return mix(hash(position, ""), date.toEpochDay());
  }

  static long hash(Position position, String key) {
    return hash(position.account(), position.token(), key);
  }

  private static String hex(String text, int bytes) {
    return Text.sha256(text).substring(0, 2 * bytes);
  }
}
