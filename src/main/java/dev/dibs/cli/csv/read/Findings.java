package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.plan.Remarks;
import dev.dibs.cli.csv.read.Charges.Fees;
import dev.dibs.cli.csv.read.Reconciliation.Match;
import dev.dibs.cli.csv.read.Reconciliation.Rate;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What checking the rows against their totals showed, in words for the report or the refusal. */
final class Findings {
  private final ImportOptions options;
  private final Header header;
  private final List<Column> unused;
  private final Remarks remarks;
  private boolean totalsIncludeFees;
  private boolean totalsExcludeFees;
  private boolean unexplained;
  private long firstTotalWithFee;

  Findings(Header header, ImportOptions options, Remarks remarks) {
    this.options = options;
    this.header = header;
    this.unused = header.unused();
    this.remarks = remarks;
  }

  void note(String text) {
    remarks.note(text);
  }

  void agreed(Match match) {
    if (match.fee().signum() != 0) {
      totalsIncludeFees |= match.includesFee();
      totalsExcludeFees |= !match.includesFee();
    }
    if (match.converted() && !match.rate().exact()) {
      note("Fees in the total's currency were converted to the price's, by the file's own rate.");
    }
  }

  void countedAsFees(List<Column> columns) {
    for (Column column : columns) {
      remarks.used(column);
      note(quote(column.title()) + " was counted as a fee, since the totals include it.");
    }
  }

  void leftOut(List<Column> columns) {
    columns.forEach(
        c -> note(quote(c.title()) + " looks like a charge, but --column fee= left it out."));
  }

  void postedTotal(Row row, boolean hasFee) {
    firstTotalWithFee = hasFee && firstTotalWithFee == 0 ? row.number() : firstTotalWithFee;
    note(
        options.totalIncludesFee
            ? "Totals with no price to check them were posted as including the fee."
            : "Totals with no price to check them were posted as before the fee. If they include it,"
                + " use --total-includes-fee.");
  }

  BadRow disagreement(Row row, Reconciliation check, Rate rate, Fees fees, Charges charges) {
    BigDecimal net = rate.toTotal(check.net(fees.money()));
    BigDecimal gap = net.subtract(check.total()).abs();
    String facts =
        "%s × %s%s is %s, but its %s is %s"
            .formatted(
                check.quantity().toPlainString(),
                check.price().toPlainString() + (rate.equals(Rate.PENCE) ? "p" : ""),
                fees.money().signum() == 0 ? "" : (check.buy() ? " plus" : " less") + " the fee",
                shown(net, check),
                quote(totalTitle()),
                row.get(Field.TOTAL));
    for (Column column : unused) {
      NumberCell cell = NumberCell.parse(row.get(column));
      if (cell != null
          && Stream.of(cell.withPoint(), cell.withComma())
              .filter(Objects::nonNull)
              .anyMatch(size -> shown(size, check).equals(shown(gap, check)))) {
        return new BadRow(
            "%s. The %s between them is its %s. Count that with %s"
                .formatted(
                    facts,
                    shown(gap, check),
                    quote(column.title()),
                    charges.flagsFor(List.of(column))));
      }
    }
    unexplained = true;
    boolean pence = check.best(fees, List.of(Rate.PENCE)) != null;
    return new BadRow(
        facts
            + (pence
                ? ", a hundredth of that, as if the price were in pence"
                : ", which is " + shown(gap, check) + " off"));
  }

  /** Only the whole file shows whether its totals include the fee. */
  void conclude(BadRows badRows) {
    boolean shownToInclude = totalsIncludeFees && !totalsExcludeFees;
    if (shownToInclude && firstTotalWithFee != 0 && !options.totalIncludesFee) {
      badRows.add(
          firstTotalWithFee,
          "it has a total and no price, and the totals of other rows include the fee. Say that this one does with --total-includes-fee");
    }
    if (unexplained) {
      List<String> title = Cells.words(totalTitle());
      boolean saysSo =
          title.stream().anyMatch(word -> word.equals("net") || word.startsWith("incl"));
      String fee = "";
      if (shownToInclude || saysSo) {
        fee = " --total-includes-fee";
      } else if (!totalsExcludeFees && header.has(Field.FEE)) {
        fee = " and, if they include the fee, --total-includes-fee";
      }
      badRows.advise(
          "If %s is what each trade came to, post it in place of the price with --column unit_price=%s\nIf it is something else, name the right column with --column total=HEADER, or none with --column total="
              .formatted(quote(totalTitle()), fee));
    }
  }

  private String totalTitle() {
    Column column = header.columnOf(Field.TOTAL);
    return column == null ? "total" : column.title();
  }

  private static String shown(BigDecimal amount, Reconciliation check) {
    return amount
        .setScale(Math.max(2, check.total().scale()), RoundingMode.HALF_UP)
        .toPlainString();
  }
}
