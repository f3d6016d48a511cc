package dev.dibs.importer;

import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.post.Journal;
import dev.dibs.importer.post.Keys;
import dev.dibs.importer.read.Trade.Price;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes trades, as corrected, in a form that a spreadsheet leaves alone and import reads back. */
public final class Exporter {
  private static final String HEADER =
      "date account token side quantity unit_price fee local_unit_price local_fee key total local_total reason currency local_currency ratio memo transfer";

  private final CsvWriter csv;
  private long written;

  /** Without the byte-order mark, Excel takes UTF-8 for the machine's own code page. */
  public Exporter(Writer out, boolean byteOrderMark) throws IOException {

    if (byteOrderMark) {
      out.write('\uFEFF');
    }
    // A spreadsheet may also split at semicolons, which would start a cell in mid-text.
    QuoteStrategy semicolons =
        new QuoteStrategy() {
          @Override
          public boolean quoteValue(int line, int field, String value) {
            return value.contains(";");
          }
        };
    csv = CsvWriter.builder().quoteStrategy(semicolons).bufferSize(0).build(out);
    csv.writeRecord(Cells.list(HEADER));
  }

  /** A null account or token stands for all of them. Returns how many trades it wrote. */
  public long export(Journal journal, @Nullable String account, @Nullable String token)
      throws IOException {
    Set<String> accounts = new LinkedHashSet<>(account == null ? List.of() : List.of(account));
    if (account == null) {
      journal.forEachAccount(accounts::add);
    }
    Predicate<JsonNode> included =
        side ->
            accounts.contains(text(side, "account"))
                && (token == null || token.equalsIgnoreCase(text(side, "token")));
    for (String name : accounts) {
      journal.forEachTransaction(name, token, posted -> write(posted, included));
    }
    csv.flush();
    return written;
  }

  private void write(JsonNode posted, Predicate<JsonNode> included) {
    if (posted.path("voided").asBoolean()) {
      return;
    }
    Terms terms = Terms.of(posted);
    String transfer = "";
    if (terms.side().isTransfer() && included.test(posted.path("counterpart"))) {
      transfer =
          "t" + text(terms.side() == Side.TRANSFER_OUT ? posted : posted.path("counterpart"), "id");
    } else if (terms.side() == Side.TRANSFER_OUT) {
      terms = Terms.moving(Side.WITHDRAWAL, terms.quantity());
    } else if (terms.side() == Side.TRANSFER_IN) {
      Price local =
          posted.hasNonNull("localCost") ? new Price(text(posted, "localCost"), true) : Price.NONE;
      Price cost = new Price(text(posted, "cost"), true);
      terms = new Terms(Side.BUY, terms.quantity(), cost, "0", local, "0");
    }
    boolean priced = terms.side().isPriced();
    csv.writeRecord(
        text(posted, "date"),
        Cells.guardText(text(posted, "account")),
        Cells.guardText(text(posted, "token")),
        terms.side().label(),
        Cells.guardNumber(text(posted, "quantity")),
        cell(terms.price(), false),
        priced ? Cells.guardNumber(terms.fee()) : "",
        cell(terms.local(), false),
        terms.local().isNone() ? "" : Cells.guardNumber(terms.localFee()),
        Cells.guardText(Keys.of(posted)),
        cell(terms.price(), true),
        cell(terms.local(), true),
        Cells.guardText(text(posted, "reason")),
        Cells.guardText(text(posted, "currency")),
        Cells.guardText(terms.local().isNone() ? "" : text(posted, "localCurrency")),
        Cells.guardText(text(posted, "ratio")),
        Cells.guardText(text(posted, "memo")),
        transfer);
    written++;
  }

  /** Beside a total the unit price stays empty, since it is rounded. */
  private static String cell(Price price, boolean total) {
    return price.total() == total ? Cells.guardNumber(price.value()) : "";
  }
}
