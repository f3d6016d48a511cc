package dev.dibs.cli.csv;

import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.dibs.cli.csv.plan.Journal;
import dev.dibs.cli.csv.plan.Keys;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.sheet.Cells;
import java.io.IOException;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Writes trades, as corrected, in a form that a spreadsheet leaves alone and import reads back. */
public final class Exporter {
  private final Keys keys = new Keys();
  private final Writer out;
  private final CsvWriter csv;
  private long written;

  /** Without the byte-order mark, Excel takes UTF-8 for the machine's own code page. */
  public Exporter(Writer out, boolean byteOrderMark) throws IOException {
    this.out = out;
    if (byteOrderMark) {
      out.write('\uFEFF');
    }
    csv = CsvWriter.builder().quoteStrategy(new QuoteOtherSeparators()).bufferSize(0).build(out);
    csv.writeRecord(
        "date",
        "account",
        "token",
        "side",
        "quantity",
        "unit_price",
        "fee",
        "local_unit_price",
        "local_fee",
        "key",
        "total",
        "local_total",
        "reason");
  }

  public void export(Journal journal, String account, @Nullable String token) throws IOException {
    journal.forEachTransaction(account, token, this::write);
    out.flush();
  }

  public long written() {
    return written;
  }

  private void write(JsonNode transaction) {
    if (transaction.path("voided").asBoolean()) {
      return;
    }
    Trade.Terms terms = Trade.Terms.of(transaction);
    csv.writeRecord(
        text(transaction, "date"),
        Cells.guardText(text(transaction, "account")),
        Cells.guardText(text(transaction, "token")),
        terms.side().label(),
        Cells.guardNumber(terms.quantity()),
        cell(terms.price(), false),
        terms.price().isNone() ? "" : Cells.guardNumber(terms.fee()),
        cell(terms.local(), false),
        terms.local().isNone() ? "" : Cells.guardNumber(terms.localFee()),
        Cells.guardText(keys.of(transaction)),
        cell(terms.price(), true),
        cell(terms.local(), true),
        Cells.guardText(text(transaction, "reason")));
    written++;
  }

  /** Beside a total the unit price stays empty, since it is rounded. */
  private static String cell(Trade.Price price, boolean total) {
    return price.total() == total ? Cells.guardNumber(price.value()) : "";
  }

  /** A spreadsheet may also split at semicolons, which would start a cell in mid-text. */
  private static final class QuoteOtherSeparators implements QuoteStrategy {
    @Override
    public boolean quoteValue(int line, int field, String value) {
      return value.contains(";");
    }
  }
}
