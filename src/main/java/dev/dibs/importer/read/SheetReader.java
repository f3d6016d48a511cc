package dev.dibs.importer.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.BadRows;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Entries.Entry;
import dev.dibs.importer.read.Sheet.Row;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.When;
import java.io.IOException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads all rows of a sheet as trades, by its format, or refuses it with all of its faults. */
public final class SheetReader {
  /** Stands in for a bad date, so that the row's other faults are found in the same run. */
  private static final When NO_TIME = new When(LocalDate.EPOCH, 0, 0, false);

  private final Sheet sheet;
  private final Set<Long> skipRows;
  private final Remarks remarks;
  private final Layout layout;
  private final Entries entries;
  private final Times times;
  private final TradeReader reader;
  private final boolean exact;
  private final BadRows badRows = new BadRows();
  private final Set<String> held = new HashSet<>();
  private final Map<String, Long> paidIn = new LinkedHashMap<>();
  private final Map<String, Long> feesIn = new LinkedHashMap<>();
  private final Map<String, Long> skippedAsMoney = new LinkedHashMap<>();
  private final Map<String, Boolean> withdrawalSigns = new HashMap<>();
  private int fewestCells = Integer.MAX_VALUE;
  private long widest;
  private int mostCells;
  private @Nullable Row last;

  public SheetReader(Sheet sheet, Format format, Set<Long> skipRows, Remarks remarks) {
    this.sheet = sheet;
    this.skipRows = skipRows;
    this.remarks = remarks;
    layout = new Layout(format, sheet.columns());
    entries = new Entries(format, layout);
    times = new Times(format, layout);
    reader = new TradeReader(format, layout, entries, remarks);
    exact = format.is("exact", "yes");
  }

  /** Whether the ledger is to keep no position in it. */
  public boolean isMoney(String name) {
    return exact || entries.isMoney(name);
  }

  public void forEachTrade(BiConsumer<Trade, Row> visitor) throws IOException {
    Predicate<Row> end = entries.end();
    sheet.forEachRow(
        row -> {
          try {
            last = null;
            if (!end.test(row)) {
              read(row, visitor);
            }
          } catch (BadRow e) {
            badRows.add(row.number(), e.reason());
          }
          return !end.test(row);
        });
    checkWhole();
    badRows.refuseIfAny(sheet.file().name());
  }

  private void read(Row row, BiConsumer<Trade, Row> visitor) {
    Entry entry = entries.of(row);
    String text = Cells.firstOf(entry.kind(), Cells.firstOf(row.cells().toArray(String[]::new)));
    if (skipRows.contains(row.number())) {
      remarks.skipped(row.number(), text);
      return;
    } else if (entries.isAside(entry)) {
      List<String> filled = row.cells().stream().filter(cell -> !cell.isEmpty()).toList();
      boolean titles =
          filled.stream().filter(cell -> cell.length() > 2).count() > 3
              && filled.stream().noneMatch(c -> Cells.hasDigit(c) || c.length() > 40);
      if (titles && !filled.equals(sheet.titles().stream().filter(t -> !t.isEmpty()).toList())) {
        throw new BadRow(
            "it starts a second table. Import each from a file of its own, or stop before it with the format's line: end = "
                + row.cells().get(0));
      }
      remarks.skipped(row.number(), filled.get(0));
      return;
    }
    last = row;
    String status = layout.get(Field.STATUS, row);
    Meaning state = entries.stateOf(row);
    Meaning meaning = entries.meaningOf(entry);
    if (state == Meaning.SKIP || entries.isUnfilled(entry)) {
      remarks.skipped(row.number(), status);
    } else if (meaning == Meaning.SKIP || movesOnlyMoney(entry, meaning)) {
      remarks.skipped(row.number(), text);
    } else if (meaning == null
        || meaning == Meaning.DONE
        || meaning == Meaning.MONEY
        || state != Meaning.DONE) {
      String word = state == Meaning.DONE ? entry.kind() : status;
      throw new BadRow(
          "the format does not say what %s does to %s. Use --side %s=MEANING"
              .formatted(quote(word), entry.token(), Cells.argument(word)));
    } else {
      post(entry, meaning, visitor);
    }
  }

  private void post(Entry entry, Meaning meaning, BiConsumer<Trade, Row> visitor) {
    Row row = entry.row();
    checkWidth(row);
    When when = NO_TIME;
    try {
      when = times.of(row);
    } catch (BadRow e) {
      badRows.add(row.number(), e.reason());
    }
    if (meaning == Meaning.WITHDRAWAL) {
      NumberCell quantity = NumberCell.parse(entry.quantity());
      boolean minus = quantity != null && quantity.negative();
      if (!withdrawalSigns
          .computeIfAbsent(entry.kind(), k -> minus || entries.hasLegs())
          .equals(minus)) {
        throw new BadRow(
            "it is a withdrawal, but by their signs some rows of its kind come in. Give them a kind of their own, or use --skip-rows "
                + row.number());
      }
    }
    for (Trade trade : reader.read(entry, meaning, when)) {
      String token = trade.position().token().toUpperCase(Locale.ROOT);
      if (trade.origin().role() == Role.TOKEN_FEE) {
        feesIn.putIfAbsent(token, row.number());
      } else {
        held.add(token);
      }
      if (!trade.labels().currency().equals(token)) {
        paidIn.putIfAbsent(trade.labels().currency(), row.number());
      }
      visitor.accept(trade, row);
    }
  }

  private boolean movesOnlyMoney(Entry entry, @Nullable Meaning meaning) {
    if (meaning != null && meaning.isTrade()) {
      boolean exchange =
          entries.isCash(entry.token())
              || (entries.hasLegs() && !entry.token().isEmpty() && entries.isMoney(entry.token()));
      if (exchange && entry.fault().isEmpty()) {
        paidIn.putIfAbsent(reader.currencyOf(entry), entry.row().number());
      }
      return exchange && entry.fault().isEmpty();
    } else if (meaning != null
        && entries.isMoney(entry.token())
        && (!entry.token().isEmpty()
            || meaning == Meaning.WITHDRAWAL
            || meaning == Meaning.FEE
            || meaning == Meaning.MONEY)) {
      if (entry.hasQuantity() && !entries.isCash(entry.token())) {
        skippedAsMoney.putIfAbsent(entry.token().toUpperCase(Locale.ROOT), entry.row().number());
      }
      return true;
    }
    return meaning == Meaning.MONEY && !entry.hasQuantity();
  }

  /** An unquoted 1,234 or 12,5 moves every cell after it into the next column. */
  private void checkWidth(Row row) {
    int cells = row.cells().size();
    int titles = sheet.titles().size();
    fewestCells = Math.min(fewestCells, cells);
    if (cells > titles
        && row.cells().subList(titles, cells).stream().anyMatch(cell -> !cell.isEmpty())) {
      throw new BadRow(tooWide(cells));
    } else if (cells > mostCells) {
      mostCells = cells;
      widest = row.number();
    }
  }

  private String tooWide(int cells) {
    return "it has %d cells, but the header has %d. A value with the separator in it needs quotes"
        .formatted(cells, sheet.titles().size());
  }

  /** The faults that only the whole file shows. */
  private void checkWhole() throws IOException {
    int titles = sheet.titles().size();
    if (mostCells > Math.max(titles, fewestCells)) {
      badRows.add(widest, tooWide(mostCells));
    } else if (mostCells > titles) {
      remarks.note(
          "Every trade has more cells than the header. The extra ones are empty, and were ignored.");
    }
    if (last != null
        && last.cells().size() < Math.min(titles, mostCells)
        && !sheet.file().endsWithLineBreak()) {
      badRows.add(last.number(), "the file ends in the middle of it, as if it had been cut short");
    }
    paidIn.forEach(
        (currency, row) -> {
          if (held.contains(currency) && !isMoney(currency)) {
            badRows.add(
                row,
                "it is paid in %s, of which the file keeps a position, and the file does not say what that was worth in money. If %1$s is your money, add --cash %1$s"
                    .formatted(currency));
          }
        });
    feesIn.forEach(
        (token, row) -> {
          if (!held.contains(token)) {
            badRows.add(
                row,
                "the fee is in %s, of which the file keeps no position. Convert it, or leave it out with --column fee="
                    .formatted(quote(token)));
          }
        });
    skippedAsMoney.forEach(
        (token, row) -> {
          if (held.contains(token)) {
            badRows.add(
                row,
                "it moves %s, which is money but is also traded in this file. If it is money, add --cash %1$s"
                    .formatted(token));
          }
        });
  }
}
