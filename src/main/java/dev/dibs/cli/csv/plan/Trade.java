package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.LocalDate;

/**
 * A row that has been understood.
 *
 * @param key empty until the plan gives it one, unless the file did
 */
public record Trade(long row, Position position, When when, Terms terms, String key) {
  public record Position(String account, String token) {}

  /**
   * When a trade was made.
   *
   * @param micros the instant, which orders the trades
   * @param minute the time that goes into the key. It does not depend on --time-zone, and has no
   *     seconds because a spreadsheet drops them when it saves the file.
   */
  public record When(LocalDate date, long micros, long minute) {}

  /** Decimals are plain, with no trailing zeros. The local price is empty if there is none. */
  public record Terms(
      boolean buy,
      String quantity,
      String unitPrice,
      String fee,
      String localUnitPrice,
      String localFee) {
    /** From an item of list-transactions. */
    public static Terms of(JsonNode transaction) {
      return new Terms(
          text(transaction, "side").equals("buy"),
          text(transaction, "quantity"),
          text(transaction, "unitPrice"),
          text(transaction, "fee"),
          text(transaction, "localUnitPrice"),
          transaction.hasNonNull("localFee") ? text(transaction, "localFee") : "0");
    }

    public String side() {
      return buy ? "buy" : "sell";
    }

    /** Keys in ledgers everywhere are made from this text, so its form can never change. */
    String canonical() {
      return String.join("|", side(), quantity, unitPrice, fee, localUnitPrice, localFee);
    }
  }

  Trade withKey(String newKey) {
    return new Trade(row, position, when, terms, newKey);
  }

  public ObjectNode toRequest() {
    boolean local = !terms.localUnitPrice().isEmpty();
    return object(
        "date", when.date(),
        "account", position.account(),
        "token", position.token(),
        "side", terms.side(),
        "quantity", terms.quantity(),
        "unitPrice", terms.unitPrice(),
        "fee", terms.fee(),
        "localUnitPrice", local ? terms.localUnitPrice() : null,
        "localFee", local ? terms.localFee() : null,
        "key", key);
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeLong(row);
    out.writeUTF(position.account());
    out.writeUTF(position.token());
    out.writeLong(when.date().toEpochDay());
    out.writeLong(when.micros());
    out.writeLong(when.minute());
    out.writeBoolean(terms.buy());
    out.writeUTF(terms.quantity());
    out.writeUTF(terms.unitPrice());
    out.writeUTF(terms.fee());
    out.writeUTF(terms.localUnitPrice());
    out.writeUTF(terms.localFee());
    out.writeUTF(key);
  }

  static Trade readFrom(DataInput in) throws IOException {
    return new Trade(
        in.readLong(),
        new Position(in.readUTF(), in.readUTF()),
        new When(LocalDate.ofEpochDay(in.readLong()), in.readLong(), in.readLong()),
        new Terms(
            in.readBoolean(), in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF(), in.readUTF()),
        in.readUTF());
  }
}
