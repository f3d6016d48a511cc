package dev.dibs.cli.csv.read;

import static dev.dibs.cli.csv.sheet.Cells.firstOf;
import static dev.dibs.cli.csv.sheet.Cells.hasDigit;
import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.kind.Entry;
import dev.dibs.cli.csv.kind.RowKinds;
import dev.dibs.cli.csv.plan.Trade.Price;
import dev.dibs.cli.csv.read.Charges.Fees;
import dev.dibs.cli.csv.read.Reconciliation.Match;
import dev.dibs.cli.csv.read.Reconciliation.Rate;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds what a trade cost or fetched: its price where the row's figures agree, or its total. */
final class Pricing {
  /**
   * A trade's money, all in one currency.
   *
   * @param inKind a fee in the token itself
   * @param pence whether the price was written in pence, whatever it is in now
   */
  record Priced(Price price, BigDecimal fee, BigDecimal inKind, String currency, boolean pence) {}

  private final ImportOptions options;
  private final Conventions conventions;
  private final Charges charges;
  private final Findings findings;

  Pricing(ImportOptions options, Conventions conventions, Charges charges, Findings findings) {
    this.options = options;
    this.conventions = conventions;
    this.charges = charges;
    this.findings = findings;
  }

  Priced of(Entry entry, boolean buy, BigDecimal quantity) {
    Row row = entry.row();
    String text = row.get(Field.UNIT_PRICE);
    if (!hasDigit(text) && (hasDigit(entry.total()) || !row.header().has(Field.UNIT_PRICE))) {
      return byTotal(entry, buy);
    }
    Amount price = Amount.price("price", text, conventions);
    String currency = priceCurrency(entry, price.unit());
    Fees fees = charges.of(entry, currency, List.of());
    Amount total = totalToCheck(entry, quantity);
    if (total == null) {
      return unchecked(entry, price, currency, fees);
    }
    String totalCurrency = totalCurrency(entry, total.unit());
    List<Rate> rates = rates(row, currency, totalCurrency);
    var check =
        new Reconciliation(buy, quantity, price.size(), total.size(), conventions.totalPlaces());
    Match match = check.best(fees, rates);
    List<Column> possible = charges.possibleIn(row);
    if (!possible.isEmpty() && !row.header().isNamed(Field.FEE)) {
      Fees all = charges.of(entry, currency, possible);
      Match better = check.best(all, rates);
      if (better != null
          && better.includesFee()
          && (match == null || better.gap().compareTo(match.gap()) < 0)) {
        findings.countedAsFees(possible);
        return matched(price, currency, totalCurrency, all, better);
      }
    }
    if (match != null) {
      refusePossibleCharges(row);
      return matched(price, currency, totalCurrency, fees, match);
    } else if (!Currencies.mayBeSame(currency, totalCurrency) && rates.equals(List.of(Rate.SAME))) {
      findings.note("Totals in another currency than the price, with no rate, were not checked.");
      return unchecked(entry, price, currency, fees);
    } else if (fees.foreign().signum() != 0 && rates.equals(List.of(Rate.SAME))) {
      throw Charges.foreign(fees.unit(), currency);
    }
    boolean inPounds = Currencies.isPence(currency) && Currencies.isPounds(totalCurrency);
    throw findings.disagreement(row, check, inPounds ? Rate.PENCE : Rate.SAME, fees, charges);
  }

  /** What a row of its own charges. */
  Priced ofCharge(Entry entry) {
    Row row = entry.row();
    Fees fees = charges.of(entry, "", List.of());
    if (!RowKinds.isNonZero(entry.total()) && !fees.equals(Fees.NONE)) {
      String currency = firstOf(fees.unit(), row.get(Field.CURRENCY));
      return new Priced(Price.NONE, fees.money(), fees.inKind(), currency, false);
    }
    String text = firstOf(entry.total(), row.get(Field.UNIT_PRICE), entry.quantity());
    if (text.isEmpty()) {
      throw new BadRow(
          "it is a fee for %s, with no amount. Name its column with --column total=HEADER, or leave it out with --side %s=skip"
              .formatted(entry.token(), Cells.argument(entry.word())));
    }
    Amount fee = Amount.money("fee", text, conventions);
    if (text.equals(entry.total()) && conventions.hasNegativeTotals() && !fee.negative()) {
      throw new BadRow(
          "the fee " + quote(text) + " is money that came in, and the ledger has no rebates");
    }
    String currency = firstOf(totalCurrency(entry, fee.unit()), row.get(Field.CURRENCY));
    return new Priced(Price.NONE, fee.size(), BigDecimal.ZERO, currency, false);
  }

  /** A row with no money of its own, but perhaps a fee. */
  Priced unpriced(Entry entry, Price price) {
    refusePossibleCharges(entry.row());
    Fees fees = charges.of(entry, "", List.of());
    return new Priced(price, fees.money(), fees.inKind(), fees.unit(), false);
  }

  /** What the row says its price is in; may be empty. Any mention of pence counts. */
  static String priceCurrency(Entry entry, String unit) {
    Row row = entry.row();
    Column column = row.header().columnOf(Field.UNIT_PRICE);
    String titled = column == null ? "" : column.currency();
    String own = column == null ? "" : row.currencyOf(column);
    String currency = firstOf(own, row.get(Field.CURRENCY), unit, titled, entry.quote());
    boolean pence = Currencies.isPence(unit) || Currencies.isPence(titled);
    return pence && Currencies.isPounds(currency) ? Currencies.PENCE : currency;
  }

  /** Those of the row's price and total, whether or not its amounts can be read. */
  static List<String> currenciesOf(Entry entry) {
    return List.of(
        priceCurrency(entry, unitOf(entry.row().get(Field.UNIT_PRICE))),
        totalCurrency(entry, unitOf(entry.total())));
  }

  private static String unitOf(String amount) {
    NumberCell number = NumberCell.parse(amount);
    return number == null ? "" : number.unit();
  }

  private static String totalCurrency(Entry entry, String unit) {
    Row row = entry.row();
    Column column = row.header().columnOf(Field.TOTAL);
    return column == null
        ? entry.quote()
        : firstOf(row.currencyOf(column), unit, column.currency(), row.get(Field.TOTAL_CURRENCY));
  }

  private Priced byTotal(Entry entry, boolean buy) {
    Row row = entry.row();
    Amount total = Amount.money("total", entry.total(), conventions);
    String currency = firstOf(totalCurrency(entry, total.unit()), priceCurrency(entry, ""));
    if (Currencies.isPence(currency) && totalCurrency(entry, total.unit()).isEmpty()) {
      throw new BadRow(
          "its price is in pence, and the file does not say what its total is in. Put (GBP) or (p) in that header");
    }
    refusePossibleCharges(row);
    Fees fees = charges.of(entry, currency, List.of());
    if (fees.foreign().signum() != 0) {
      throw Charges.foreign(fees.unit(), currency);
    }
    BigDecimal fee = fees.money();
    BigDecimal gross = total.size();
    if (!row.header().isExport()) {
      findings.postedTotal(row, fee.signum() != 0);
      if (options.totalIncludesFee) {
        gross = buy ? gross.subtract(fee) : gross.add(fee);
      }
    }
    if (gross.signum() < 0) {
      throw new BadRow(
          "the total " + quote(entry.total()) + " is less than the fee, so cannot include it");
    }
    return inPounds(gross, true, fees, fee, currency, conventions.hasPounds());
  }

  private Priced unchecked(Entry entry, Amount price, String currency, Fees fees) {
    refusePossibleCharges(entry.row());
    if (fees.foreign().signum() != 0) {
      throw Charges.foreign(fees.unit(), currency);
    }
    if (Currencies.isPence(currency)
        && conventions.hasPounds()
        && fees.unlabelled().signum() != 0) {
      throw new BadRow(
          "the price is in pence, and the fee may be in pence or pounds. Put (GBP) or (p) in the fee's header");
    }
    return inPounds(price.size(), false, fees, fees.money(), currency, conventions.hasPounds());
  }

  private Priced matched(
      Amount price, String currency, String totalCurrency, Fees fees, Match match) {
    if (fees.foreign().signum() != 0 && !Currencies.mayBeSame(fees.unit(), totalCurrency)) {
      throw Charges.foreign(fees.unit(), currency);
    }
    findings.agreed(match);
    String known = match.rate().equals(Rate.SAME) ? firstOf(currency, totalCurrency) : currency;
    boolean pounds = conventions.hasPounds() || match.rate().equals(Rate.PENCE);
    return inPounds(price.size(), false, fees, match.fee(), known, pounds);
  }

  /** A file that is all in pence stays so. One that also has pounds is posted in pounds. */
  private Priced inPounds(
      BigDecimal value, boolean total, Fees fees, BigDecimal fee, String currency, boolean pounds) {
    boolean pence = Currencies.isPence(currency);
    int places = pence && pounds ? 2 : 0;
    if (pence) {
      findings.note(
          pounds
              ? "Amounts in pence (GBp) were posted in pounds (GBP)."
              : "Prices are in pence (GBp), so their costs and gains are too.");
    }
    Price price =
        new Price(Amount.plain(total ? "total" : "price", value.movePointLeft(places)), total);
    return new Priced(
        price, fee.movePointLeft(places), fees.inKind(), places == 0 ? currency : "GBP", pence);
  }

  /** Null where the cell says nothing about the money: it is blank, zero, or the quantity again. */
  private @Nullable Amount totalToCheck(Entry entry, BigDecimal quantity) {
    NumberCell number = entry.total().isEmpty() ? null : NumberCell.parse(entry.total());
    if (number == null || number.isZero() || number.unit().equalsIgnoreCase(entry.token())) {
      return null;
    }
    Amount total = Amount.of("total", entry.total(), conventions);
    Column column = entry.row().header().columnOf(Field.TOTAL);
    boolean mayBeCount = column != null && column.title().equalsIgnoreCase("amount");
    return mayBeCount && total.size().compareTo(quantity) == 0 ? null : total;
  }

  private List<Rate> rates(Row row, String currency, String totalCurrency) {
    boolean same = Currencies.mayBeSame(currency, totalCurrency);
    List<Rate> rates = new ArrayList<>();
    if (same || !Currencies.isPence(currency)) {
      rates.add(Rate.SAME);
    }
    if (same && !currency.isEmpty() && !totalCurrency.isEmpty()) {
      return rates;
    }
    if (Currencies.isPence(currency)
        && (totalCurrency.isEmpty() || Currencies.isPounds(totalCurrency))) {
      rates.add(Rate.PENCE);
    }
    for (Column column : row.header().columnsOf(Field.EXCHANGE_RATE)) {
      NumberCell number = NumberCell.parse(row.get(column));
      if (number != null && !number.isZero()) {
        BigDecimal rate = conventions.sizeOf(number, "exchange rate", row.get(column));
        rates.add(new Rate(rate, true, false));
        rates.add(new Rate(rate, false, false));
      }
    }
    return rates.isEmpty() ? List.of(Rate.SAME) : rates;
  }

  private void refusePossibleCharges(Row row) {
    List<Column> possible = charges.possibleIn(row);
    if (possible.isEmpty()) {
      return;
    } else if (row.header().isNamed(Field.FEE)) {
      findings.leftOut(possible);
      return;
    }
    Column first = possible.get(0);
    throw new BadRow(
        "its %s of %s looks like a charge. Count it with %s. If it is no cost of the trade, give only %s"
            .formatted(
                quote(first.title()),
                row.get(first),
                charges.flagsFor(possible),
                charges.flagsFor(List.of())));
  }
}
