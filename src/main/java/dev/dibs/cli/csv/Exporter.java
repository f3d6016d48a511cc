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
        "key");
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
        terms.side(),
        Cells.guardNumber(terms.quantity()),
        Cells.guardNumber(terms.unitPrice()),
        Cells.guardNumber(terms.fee()),
        Cells.guardNumber(terms.localUnitPrice()),
        terms.localUnitPrice().isEmpty() ? "" : Cells.guardNumber(terms.localFee()),
        Cells.guardText(keys.of(transaction)));
    written++;
  }

  /** A spreadsheet may also split at semicolons, which would start a cell in mid-text. */
  private static final class QuoteOtherSeparators implements QuoteStrategy {
    @Override
    public boolean quoteValue(int line, int field, String value) {
      return value.contains(";");
    }
  }
}
