package dev.dibs.cli.csv.read;

import static dev.dibs.cli.csv.sheet.Cells.firstOf;
import static dev.dibs.cli.output.Terminal.quote;
import static java.math.BigDecimal.ZERO;

import dev.dibs.cli.csv.kind.Entries;
import dev.dibs.cli.csv.kind.Entry;
import dev.dibs.cli.csv.kind.Money;
import dev.dibs.cli.csv.kind.RowKinds;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.Row;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds up a row's fees and taxes, each kind of money by itself. */
final class Charges {
  /**
   * A row's charges.
   *
   * @param own in the trade's currency
   * @param unlabelled in the trade's currency, unless the total shows otherwise
   * @param foreign in another currency
   * @param inKind in the token itself
   * @param unit the currency of the foreign part, else of any that names one; may be empty
   */
  record Fees(
      BigDecimal own, BigDecimal unlabelled, BigDecimal foreign, BigDecimal inKind, String unit) {
    static final Fees NONE = new Fees(ZERO, ZERO, ZERO, ZERO, "");

    /** At face value. */
    BigDecimal money() {
      return own.add(unlabelled).add(foreign);
    }
  }

  private final ImportOptions options;
  private final Conventions conventions;
  private final Money money;
  private final List<Column> feeColumns;
  private final List<Column> possible;

  Charges(Header header, ImportOptions options, Conventions conventions, Money money) {
    this.options = options;
    this.conventions = conventions;
    this.money = money;
    this.feeColumns = header.columnsOf(Field.FEE);
    this.possible = header.possibleCharges();
  }

  /** The columns that are not known as fees, look like charges, and have one in this row. */
  List<Column> possibleIn(Row row) {
    return possible.isEmpty()
        ? possible
        : possible.stream().filter(column -> RowKinds.isNonZero(row.get(column))).toList();
  }

  Fees of(Entry entry, String currency, List<Column> alsoCounted) {
    Fees fees = Fees.NONE;
    for (Column column : feeColumns) {
      fees = add(fees, entry, column, currency);
    }
    for (Column column : alsoCounted) {
      fees = add(fees, entry, column, currency);
    }
    return fees;
  }

  BigDecimal localFee(Row row) {
    String text = row.get(Field.LOCAL_FEE);
    return Amount.isNothing(text)
        ? ZERO
        : charged("local fee", text, Amount.money("local fee", text, conventions)).size();
  }

  /** The flags that count these columns too. One --column fee= alone would drop the others. */
  String flagsFor(List<Column> more) {
    String flags =
        Stream.concat(feeColumns.stream(), more.stream())
            .map(column -> "--column fee=" + Cells.argument(column.title()))
            .collect(Collectors.joining(" "));
    return flags.isEmpty() ? "--column fee=" : flags;
  }

  static BadRow foreign(String unit, String currency) {
    return new BadRow(
        "the fee is in %s and the price %s, with no rate and total to convert it by. Convert it, or post the trades without their fees with --column fee="
            .formatted(quote(unit), currency.isEmpty() ? "is not" : "in " + quote(currency)));
  }

  private Fees add(Fees sum, Entry entry, Column column, String currency) {
    Row row = entry.row();
    String text = row.get(column);
    if (Amount.isNothing(text)) {
      return sum;
    }
    String bare = Entries.withoutSuffix(text, entry.token());
    Amount fee = Amount.money("fee", bare, conventions);
    boolean known = feeColumns.contains(column);
    BigDecimal size = (known ? charged("fee", text, fee) : fee).size();
    String unit =
        firstOf(
            row.currencyOf(column),
            known ? row.get(Field.FEE_CURRENCY) : "",
            bare.equals(text) ? fee.unit() : entry.token(),
            column.currency());
    if (fee.isZero()) {
      return sum;
    } else if (unit.equalsIgnoreCase(entry.token()) && !unit.equalsIgnoreCase(currency)) {
      return new Fees(
          sum.own(), sum.unlabelled(), sum.foreign(), sum.inKind().add(size), sum.unit());
    }
    boolean same = options.ignoreCurrencies || Currencies.mayBeSame(unit, currency);
    if (Currencies.isPence(unit) && Currencies.isPounds(currency)) {
      size = size.movePointLeft(2);
      same = true;
    } else if (Currencies.isPounds(unit) && Currencies.isPence(currency)) {
      size = size.movePointRight(2);
      same = true;
    }
    if (!same) {
      if (sum.foreign().signum() != 0 && !Currencies.mayBeSame(unit, sum.unit())) {
        throw foreign(unit, currency);
      }
      return new Fees(sum.own(), sum.unlabelled(), sum.foreign().add(size), sum.inKind(), unit);
    } else if (options.ignoreCurrencies || (!unit.isEmpty() && !currency.isEmpty())) {
      return new Fees(
          sum.own().add(size), sum.unlabelled(), sum.foreign(), sum.inKind(), sum.unit());
    } else if (!unit.isEmpty()
        && (!money.isSurelyMoney(unit) || !Currencies.mayBeSame(unit, sum.unit()))) {
      throw new BadRow(
          "the fee is in %s, and the file does not say what the price is in. If that is the same, add --cash %s. Or post the trades without their fees with --column fee="
              .formatted(quote(unit), Cells.argument(unit)));
    }
    return new Fees(
        sum.own(),
        sum.unlabelled().add(size),
        sum.foreign(),
        sum.inKind(),
        firstOf(sum.unit(), unit));
  }

  private Amount charged(String what, String text, Amount fee) {
    if (fee.negative() && !conventions.writesFeesNegative()) {
      throw new BadRow(
          "the " + what + " " + quote(text) + " is negative, and the ledger has no rebates");
    }
    return fee;
  }
}
