package dev.dibs.importer.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.cell.NumberCell.DecimalMark;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Entries.Entry;
import dev.dibs.importer.read.Sheet.Row;
import dev.dibs.importer.read.Trade.Price;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds what a trade cost or fetched: the money that moved if the row has it, else its price. */
public final class Pricing {
  private static final BigDecimal PENNY = new BigDecimal("0.01");

  /** A number without its sign, with as many places as were written. */
  record Amount(BigDecimal size, boolean negative, String unit) {}

  /**
   * A trade's money, all in one currency.
   *
   * @param inKind the fees that were paid in tokens, by token
   */
  record Priced(Price price, BigDecimal fee, String currency, Map<String, BigDecimal> inKind) {}

  /** What turns a price into the total's currency, and by how much of itself that may be off. */
  private record Rate(BigDecimal factor, double slack) {}

  private final Layout layout;
  private final Entries entries;
  private final @Nullable DecimalMark mark;
  private final boolean includesFee;
  private final boolean keepsPence;
  private final boolean faceValue;
  private final Map<Object, Boolean> feeSigns = new HashMap<>();
  private double gaps;

  public Pricing(Format format, Layout layout, Entries entries) {
    this.layout = layout;
    this.entries = entries;
    mark =
        format.value("decimal").isEmpty()
            ? null
            : format.is("decimal", "point") ? DecimalMark.POINT : DecimalMark.COMMA;
    includesFee = format.is("total_includes", "fee");
    keepsPence = format.is("pence", "keep");
    faceValue = format.is("currencies", "ignore");
  }

  /** Refuses a trade whose figures disagree, and returns by how much they have differed so far. */
  public double check(Entry entry, Meaning meaning) {
    Amount quantity = amount("quantity", entry.quantity());
    of(
        entry,
        meaning == Meaning.TRADE ? !quantity.negative() : meaning == Meaning.BUY,
        quantity.size());
    return gaps;
  }

  Amount amount(String what, String text) {
    NumberCell number = NumberCell.parse(text);
    if (number == null) {
      throw new BadRow(
          "the " + what + (text.isEmpty() ? " is empty" : " " + quote(text) + " is not a number"));
    }
    BigDecimal size =
        mark != null
            ? number.sizeWith(mark)
            : number.withPoint() == null ? number.withComma() : number.withPoint();
    if (size == null) {
      throw new BadRow("the %s %s does not fit the decimal mark".formatted(what, quote(text)));
    } else if (mark == null && number.isAmbiguous()) {
      throw new BadRow(
          "the %s %s can be read in two ways. Use --decimal point or --decimal comma"
              .formatted(what, quote(text)));
    }
    return new Amount(size, number.negative() && size.signum() != 0, number.unit());
  }

  /** The price is none if the row has neither a price nor a total. */
  Priced of(Entry entry, boolean buy, BigDecimal quantity) {
    Row row = entry.row();
    String stated = Currencies.code(Cells.firstOf(layout.get(Field.CURRENCY, row), entry.money()));
    Amount price = money("price", layout.value(Field.UNIT_PRICE, row), stated);
    Amount total =
        money("total", entry.total(), Currencies.code(layout.get(Field.TOTAL_CURRENCY, row)));
    if (price != null && price.negative()) {
      throw new BadRow("the price " + quote(layout.get(Field.UNIT_PRICE, row)) + " is negative");
    } else if (total != null && (price == null || total.size().signum() != 0)) {
      return inPounds(byTotal(entry, buy, quantity, price, total, stated));
    }
    String currency = price == null ? stated : price.unit();
    List<Amount> fees = fees(entry);
    if (currency.equals(Currencies.PENCE)
        && !keepsPence
        && fees.stream().anyMatch(fee -> fee.unit().isEmpty())) {
      throw new BadRow(
          "the price is in pence, and the fee may be in pence or pounds. Put (GBP) or (p) in the fee's header");
    }
    return inPounds(
        charged(
            entry,
            price == null ? Price.NONE : Price.of("price", price.size(), false),
            currency,
            fees,
            false));
  }

  /** The fees of a row that has no money of its own. */
  Priced unpriced(Entry entry, Price price) {
    return inPounds(charged(entry, price, "", fees(entry), false));
  }

  /** What a row of its own charges. */
  Priced ofCharge(Entry entry) {
    Priced priced = of(entry, true, BigDecimal.ONE);
    if (priced.price().isNone() && priced.fee().signum() == 0 && priced.inKind().isEmpty()) {
      throw new BadRow(
          "it is a fee for %s, with no amount. Leave it out with --side %s=skip"
              .formatted(entry.token(), Cells.argument(entry.kind())));
    } else if (NumberCell.isFilled(entry.total().text())) {
      Amount total = amount("fee", entry.total().text());
      checkSign(Field.TOTAL, total, entry.total().text());
      return new Priced(Price.NONE, total.size(), priced.currency(), priced.inKind());
    }
    BigDecimal price = new BigDecimal(Cells.firstOf(priced.price().value(), "0"));
    return new Priced(Price.NONE, priced.fee().add(price), priced.currency(), priced.inKind());
  }

  private Priced byTotal(
      Entry entry,
      boolean buy,
      BigDecimal quantity,
      @Nullable Amount price,
      Amount total,
      String stated) {
    String own = price == null ? stated : price.unit();
    List<Amount> fees = fees(entry);
    BigDecimal paid = total.size();
    String interest = layout.get(Field.INTEREST, entry.row());
    paid = Cells.isNothing(interest) ? paid : paid.subtract(amount("interest", interest).size());
    BadRow fault = null;
    for (Rate rate :
        price == null
            ? List.of(new Rate(BigDecimal.ONE, 0))
            : rates(entry.row(), own, total.unit())) {
      boolean same = rate.factor().compareTo(BigDecimal.ONE) == 0;
      String implied = same ? own : rate.factor().compareTo(PENNY) == 0 ? "GBP" : "";
      String currency =
          Objects.requireNonNullElse(Currencies.common(total.unit(), implied), total.unit());
      if (price == null && total.unit().isEmpty() && own.equals(Currencies.PENCE)) {
        throw new BadRow(
            "its price is in pence, and the file does not say what its total is in. Put (GBP) or (p) in that header");
      }
      // A fee in the price's currency is changed with the price.
      List<Amount> changed =
          fees.stream()
              .map(
                  fee ->
                      !same && !own.isEmpty() && fee.unit().equals(own)
                          ? new Amount(
                              fee.size().multiply(rate.factor()).setScale(12, RoundingMode.HALF_UP),
                              false,
                              currency)
                          : fee)
              .toList();
      Priced charges = charged(entry, Price.NONE, currency, changed, includesFee);
      BigDecimal fee = includesFee ? charges.fee() : BigDecimal.ZERO;
      // A sale whose fee is more than it fetched takes money out.
      boolean costly = !buy && total.negative() && paid.compareTo(fee) < 0;
      BigDecimal gross = buy ? paid.subtract(fee) : costly ? fee.subtract(paid) : paid.add(fee);
      if (gross.signum() < 0) {
        throw new BadRow(
            "the total "
                + quote(entry.total().text())
                + " is less than the fee, so cannot include it");
      }
      Price posted = Price.of("total", gross, true);
      if (price != null && quantity.signum() != 0) {
        BigDecimal worth = quantity.multiply(price.size()).multiply(rate.factor());
        double gap = worth.subtract(gross).abs().doubleValue();
        // Each figure may be off by one in its last place. A whole number of shares is exact.
        double slack =
            total.size().ulp().doubleValue() * 0.999
                + worth.doubleValue()
                    * (rate.slack() + (quantity.scale() > 2 ? slack(quantity) : 0))
                + (price.size().scale() > 0
                    ? quantity.multiply(price.size().ulp()).multiply(rate.factor()).doubleValue()
                    : 0);
        if (gap > slack) {
          fault =
              fault != null
                  ? fault
                  : disagreement(entry, (buy ? worth.add(fee) : worth.subtract(fee)));
          continue;
        }
        gaps += gap;
        posted =
            same && worth.compareTo(gross) == 0 ? Price.of("price", price.size(), false) : posted;
      }
      return new Priced(posted, charges.fee(), charges.currency(), charges.inKind());
    }
    throw fault != null
        ? fault
        : new BadRow(
            "its price is in %s and its total in %s, with no rate to check them by. To post the totals, use --column unit_price="
                .formatted(own, total.unit()));
  }

  private BadRow disagreement(Entry entry, BigDecimal expected) {
    return new BadRow(
        "quantity × price%s is %s, but the total is %s. If the totals are right, use --column unit_price=, and if they are no totals, --column total="
            .formatted(
                includesFee ? " with the fee" : "",
                Trade.plain(expected.round(MathContext.DECIMAL64)),
                entry.total().text()));
  }

  /** Files give a rate either way round, so the total has to show which. */
  private List<Rate> rates(Row row, String price, String total) {
    List<Rate> rates = new ArrayList<>();
    boolean pence = price.equals(Currencies.PENCE);
    if (faceValue || Currencies.common(price, total) != null) {
      rates.add(new Rate(BigDecimal.ONE, 0));
    }
    if (pence && (total.isEmpty() || total.equals("GBP"))) {
      rates.add(new Rate(PENNY, 0));
    }
    String text = layout.get(Field.EXCHANGE_RATE, row);
    if (NumberCell.isFilled(text)
        && Cells.hasDigit(text)
        && (rates.isEmpty() || price.isEmpty() || total.isEmpty())) {
      BigDecimal rate = amount("exchange rate", text).size();
      // A rate such as 0.8 has lost its zeros, and is not as coarse as it looks.
      double slack = Math.min(slack(rate), 0.005);
      rates.add(new Rate(rate, slack));
      rates.add(new Rate(BigDecimal.ONE.divide(rate, MathContext.DECIMAL128), slack));
    }
    return rates;
  }

  private static double slack(BigDecimal rounded) {
    return rounded.scale() > 0 ? rounded.ulp().doubleValue() / rounded.doubleValue() : 0;
  }

  /** Sorts fees into money and tokens. One in other money can only be inside the total. */
  private Priced charged(
      Entry entry, Price price, String known, List<Amount> fees, boolean inTotal) {
    BigDecimal sum = BigDecimal.ZERO;
    String currency = known;
    Map<String, BigDecimal> inKind = new LinkedHashMap<>();
    for (Amount fee : fees) {
      String common = Currencies.common(currency, fee.unit());
      boolean token =
          !fee.unit().isEmpty()
              && !entries.isMoney(fee.unit())
              && !fee.unit().equals(Currencies.PENCE);
      if (entries.tokenOf(fee.unit()).equalsIgnoreCase(entry.token())) {
        inKind.merge(entry.token(), fee.size(), BigDecimal::add);
      } else if (currency.equals(Currencies.PENCE) && fee.unit().equals("GBP")) {
        sum = sum.add(fee.size().movePointRight(2));
      } else if (faceValue
          || (common != null
              && !(token && currency.isEmpty() && Currencies.rank(fee.unit()) < 2))) {
        sum = sum.add(fee.size());
        currency = common == null ? currency : common;
      } else if (token) {
        inKind.merge(entries.tokenOf(fee.unit()), fee.size(), BigDecimal::add);
      } else if (!inTotal) {
        throw new BadRow(
            "the fee is in %s and the trade in %s. Convert it, or leave it out with --column fee="
                .formatted(quote(fee.unit()), quote(currency)));
      }
    }
    return new Priced(price, sum, faceValue ? "" : currency, inKind);
  }

  /** The fees that are not zero. The nth fee_currency goes with the nth fee, or one with all. */
  private List<Amount> fees(Entry entry) {
    List<Layout.Source> sources = layout.sources(Field.FEE);
    List<Layout.Source> units = layout.sources(Field.FEE_CURRENCY);
    List<Amount> fees = new ArrayList<>();
    for (int i = 0; i < sources.size(); i++) {
      Layout.Value value = layout.value(sources.get(i), entry.row());
      Amount fee = Cells.isNothing(value.text()) ? null : amount("fee", value.text());
      if (fee != null && fee.size().signum() != 0) {
        String unit =
            units.isEmpty()
                ? ""
                : layout.value(units.get(Math.min(i, units.size() - 1)), entry.row()).text();
        if (!includesFee || entry.total().text().isEmpty()) {
          checkSign(i, fee, value.text());
        }
        fees.add(
            new Amount(
                fee.size(),
                false,
                Currencies.code(
                    Cells.firstOf(
                        Cells.isNothing(unit) ? "" : unit, fee.unit(), value.currency()))));
      }
    }
    return fees;
  }

  private void checkSign(Object column, Amount fee, String text) {
    if (!feeSigns.computeIfAbsent(column, first -> fee.negative()).equals(fee.negative())) {
      throw new BadRow(
          "the fee "
              + quote(text)
              + " has another sign than those before it, and the ledger has no rebates");
    }
  }

  /** A price or a total, whose unit is the currency that its cell, its title or its row gives. */
  private @Nullable Amount money(String what, Layout.Value value, String stated) {
    if (Cells.isNothing(value.text())) {
      return null;
    }
    Amount amount = amount(what, value.text());
    String written = amount.unit().isEmpty() ? value.currency() : Currencies.code(amount.unit());
    String currency =
        written.equals(Currencies.PENCE) && stated.equals("GBP")
            ? written
            : Currencies.common(stated, written);
    if (!amount.unit().isEmpty()
        && !written.equals(stated)
        && !Currencies.isCurrency(written)
        && !entries.isCash(written)) {
      throw new BadRow(
          "the %s %s has %s, which is not a currency"
              .formatted(what, quote(value.text()), quote(amount.unit())));
    }
    return new Amount(amount.size(), amount.negative(), currency == null ? written : currency);
  }

  private Priced inPounds(Priced priced) {
    if (keepsPence || !priced.currency().equals(Currencies.PENCE)) {
      return priced;
    }
    Price price = priced.price();
    return new Priced(
        price.isNone()
            ? price
            : Price.of("price", new BigDecimal(price.value()).movePointLeft(2), price.total()),
        priced.fee().movePointLeft(2),
        "GBP",
        priced.inKind());
  }
}
