package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Terms;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;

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
    // Another ledger has the same ids, but not at the same instants.
    // Both sides of a transfer have the key of the side that leaves, as when it is posted with one.
    boolean arrives = text(transaction, "side").equals("transfer_in");
    String id = text(arrives ? transaction.path("counterpart") : transaction, "id");
    return STAND_IN + id + "-" + hex(id + "|" + text(transaction, "postedAt"), 6);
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

  /** Eight bytes that stand for the text in a {@link HashTally}. */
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
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest, 0, bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
