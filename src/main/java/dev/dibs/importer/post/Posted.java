package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Terms;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.LocalDate;

/**
 * A transaction of the ledger.
 *
 * @param first the terms that it was posted with, which its key was made from
 */
record Posted(
    Position position,
    String id,
    String key,
    LocalDate date,
    Terms terms,
    Terms first,
    boolean corrected) {
  static Posted of(Position position, JsonNode listed) {
    Terms terms = Terms.of(listed);
    return new Posted(
        position,
        text(listed, "id"),
        Keys.of(listed),
        LocalDate.parse(text(listed, "date")),
        terms,
        listed.hasNonNull("original") ? Terms.of(listed.path("original")) : terms,
        !listed.path("corrections").isEmpty());
  }

  static Posted read(Position position, DataInput in) throws IOException {
    return new Posted(
        position,
        in.readUTF(),
        in.readUTF(),
        LocalDate.ofEpochDay(in.readLong()),
        Terms.parse(in.readUTF()),
        Terms.parse(in.readUTF()),
        in.readBoolean());
  }

  void write(DataOutput out) throws IOException {
    out.writeUTF(id);
    out.writeUTF(key);
    out.writeLong(date.toEpochDay());
    out.writeUTF(terms.canonical());
    out.writeUTF(first.canonical());
    out.writeBoolean(corrected);
  }

  /** A key is a hash, so its time is tested by making it again. */
  boolean wasAt(long minute) {
    return key.startsWith(Keys.stemOf(minute, first));
  }

  boolean isInPlaceOf(Trade trade) {
    return position.equals(trade.position()) && date.equals(trade.date());
  }

  /** Whether they give the same books, though one may have a price where the other has a total. */
  boolean agreesWith(Terms other) {
    return terms.equals(other)
        || (terms.side().isPriced()
            && terms.side() == other.side()
            && terms.quantity().equals(other.quantity())
            && terms.money().compareTo(other.money()) == 0
            && terms.local().equals(other.local())
            && terms.localFee().equals(other.localFee()));
  }
}
