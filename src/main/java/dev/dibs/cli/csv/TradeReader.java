package dev.dibs.cli.csv;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.RowKinds.Kind;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.plan.Trade.When;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Column;
import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.DateCell;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Row;
import dev.dibs.cli.csv.sheet.Zones;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a trade of a row, or says what is wrong with it. It applies the ledger's own limits. */
final class TradeReader {
  private static final int LONGEST_NAME = 200;
  private static final int DIGITS_EACH_SIDE = 24;
  private static final Pattern NOTHING = Pattern.compile("[-–—]*");
  private static final Pattern COUNT_UNIT = Pattern.compile("(?i)|shares?|units?|pcs\\.?|stk\\.?");

  private final ImportOptions options;
  private final Conventions conventions;
  private final ZoneId calendarZone;
  private final @Nullable ZoneId headerZone;
  private final LocalDate tomorrow = LocalDate.now(ZoneOffset.UTC).plusDays(1);
  private final Map<Position, String> currencyOfPosition = new HashMap<>();

  private record Amount(BigDecimal size, boolean negative, String unit) {}

  TradeReader(Header header, ImportOptions options, Conventions conventions) {
    this.options = options;
    this.conventions = conventions;
    this.calendarZone = options.timeZone == null ? ZoneOffset.UTC : options.timeZone;
    this.headerZone = zoneNamedIn(header);
  }

  Trade read(Row row, Kind kind) {
    checkWidth(row);
    String key = row.get(Field.KEY).isEmpty() ? "" : name("key", row.get(Field.KEY));
    Position position = positionOf(row, !key.isEmpty());
    return new Trade(row.number(), position, whenOf(row), termsOf(row, kind, position), key);
  }

  /** An unquoted 1,234 or 12,5 moves every cell after it into the next column. */
  private void checkWidth(Row row) {
    int width = row.header().width();
    int cells = row.cells().size();
    boolean shifted =
        cells > width
            && (cells > Math.max(row.header().cellCount(), conventions.fewestCells())
                || row.cells().subList(width, cells).stream().anyMatch(cell -> !cell.isEmpty()));
    if (shifted) {
      throw new BadRow(
          "it has %d cells, but the header has %d. A value with the separator in it needs quotes"
              .formatted(cells, width));
    }
  }

  /** A row with a key comes from an export, whose names are exact. */
  private Position positionOf(Row row, boolean exact) {
    String account = row.get(Field.ACCOUNT).isEmpty() ? "default" : row.get(Field.ACCOUNT);
    String token = row.get(Field.TOKEN);
    if (!exact) {
      account = Cells.composed(account);
      token = Cells.composed(token);
    }
    token = Objects.requireNonNullElse(options.token, token);
    return new Position(
        name("account", Objects.requireNonNullElse(options.account, account)),
        name("token", options.upperCase ? token.toUpperCase(Locale.ROOT) : token));
  }

  private static String name(String what, String text) {
    if (text.isEmpty()) {
      throw new BadRow("the " + what + " is empty");
    } else if (text.codePointCount(0, text.length()) > LONGEST_NAME) {
      throw new BadRow("the " + what + " " + quote(text) + " is longer than 200 characters");
    } else if (text.chars().anyMatch(Character::isISOControl)) {
      throw new BadRow("the " + what + " " + quote(text) + " has a control character");
    }
    return text;
  }

  private When whenOf(Row row) {
    String text = row.dateAndTime();
    DateCell cell = DateCell.parse(text);
    if (cell == null) {
      throw new BadRow(
          text.isEmpty()
              ? "the date is empty"
              : "the date " + quote(text) + " is not a date. Write it as 2026-04-03");
    }
    LocalTime time = cell.time();
    LocalDateTime written =
        conventions.dayOf(cell, text).atTime(time == null ? LocalTime.MIDNIGHT : time);
    ZoneId zone = time == null ? null : zoneOf(cell, text);
    Instant instant = written.atZone(zone == null ? calendarZone : zone).toInstant();
    LocalDate date = LocalDate.ofInstant(instant, calendarZone);
    if (date.isAfter(tomorrow)) {
      throw new BadRow("the date " + quote(text) + " (" + date + ") is in the future");
    }
    long second = zone == null ? written.toEpochSecond(ZoneOffset.UTC) : instant.getEpochSecond();
    long micros = instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
    return new When(date, micros, Math.floorDiv(second, 60));
  }

  /** Null for a time that is to be taken in the calendar's zone. */
  private @Nullable ZoneId zoneOf(DateCell cell, String text) {
    if (cell.zone().isEmpty()) {
      return headerZone;
    }
    ZoneId zone = Zones.parse(cell.zone());
    if (zone == null && (options.timeZone == null || !cell.zone().matches("\\p{L}+"))) {
      throw new BadRow(
          "the time zone of %s is unknown or ambiguous. Name it, as in --time-zone America/Chicago"
              .formatted(quote(text)));
    }
    return zone;
  }

  private static @Nullable ZoneId zoneNamedIn(Header header) {
    ZoneId zone = null;
    for (Field field : new Field[] {Field.DATE, Field.TIME}) {
      for (Column column : header.columnsOf(field)) {
        ZoneId named = Zones.parse(column.words().contains("utc") ? "UTC" : column.remark());
        zone = named == null ? zone : named;
      }
    }
    return zone;
  }

  private Terms termsOf(Row row, Kind kind, Position position) {
    Amount quantity = amount("quantity", row.quantity());
    if (!COUNT_UNIT.matcher(quantity.unit()).matches()
        && !quantity.unit().equalsIgnoreCase(position.token())) {
      throw new BadRow(
          "the quantity %s is not a number of %s. If it is in another column, use --column quantity=HEADER"
              .formatted(quote(row.quantity()), position.token()));
    } else if (quantity.size().signum() == 0) {
      throw new BadRow("the quantity is zero");
    } else if (quantity.negative() && kind == Kind.BUY) {
      throw new BadRow("it is a buy, but the quantity " + quote(row.quantity()) + " is negative");
    }
    Amount price = price("price", row.get(Field.UNIT_PRICE));
    String currency = currencyOf(row, price, row.header().columnsOf(Field.UNIT_PRICE).get(0));
    checkCurrency(position, currency);
    String localPrice = row.get(Field.LOCAL_UNIT_PRICE);
    BigDecimal localFee = fee("local fee", row.get(Field.LOCAL_FEE)).size();
    if (localPrice.isEmpty() && localFee.signum() != 0) {
      throw new BadRow("it has a local fee, but no local price");
    }
    return new Terms(
        kind == Kind.SIGNED ? !quantity.negative() : kind == Kind.BUY,
        plain("quantity", quantity.size()),
        plain("price", price.size()),
        plain("fee", feesOf(row, currency, position.token())),
        localPrice.isEmpty() ? "" : plain("local price", price("local price", localPrice).size()),
        plain("local fee", localFee));
  }

  private BigDecimal feesOf(Row row, String priceCurrency, String token) {
    BigDecimal total = BigDecimal.ZERO;
    for (Column column : row.header().columnsOf(Field.FEE)) {
      Amount fee = fee("fee", row.get(column));
      String unit = firstOf(row.get(Field.FEE_CURRENCY), fee.unit(), column.currency());
      boolean inKind = unit.equalsIgnoreCase(token) && !unit.equalsIgnoreCase(priceCurrency);
      boolean foreign = inKind || !Currencies.mayBeSame(unit, priceCurrency);
      if (foreign && fee.size().signum() != 0 && !options.ignoreCurrencies) {
        throw new BadRow(
            "the fee is in %s, which the price is not. Convert it, leave fees out with --column fee=, or use --ignore-currencies"
                .formatted(quote(unit)));
      }
      total = total.add(fee.size());
    }
    return total;
  }

  private static String currencyOf(Row row, Amount price, Column column) {
    return firstOf(row.get(Field.CURRENCY), price.unit(), column.currency());
  }

  private void checkCurrency(Position position, String currency) {
    if (currency.isEmpty() || options.ignoreCurrencies) {
      return;
    }
    String first = currencyOfPosition.computeIfAbsent(position, unused -> currency);
    if (!Currencies.mayBeSame(first, currency)) {
      throw new BadRow(
          "the price is in %s, but earlier prices of %s are in %s. Convert them, or use --ignore-currencies"
              .formatted(quote(currency), position.token(), quote(first)));
    }
  }

  private Amount price(String what, String text) {
    Amount price = money(what, text);
    if (price.negative()) {
      throw new BadRow("the " + what + " " + quote(text) + " is negative");
    }
    return price;
  }

  private Amount fee(String what, String text) {
    if (NOTHING.matcher(text).matches()) {
      return new Amount(BigDecimal.ZERO, false, "");
    }
    Amount fee = money(what, text);
    if (fee.negative() && !conventions.writesFeesNegative()) {
      throw new BadRow(
          "the " + what + " " + quote(text) + " is negative, and the ledger has no rebates");
    }
    return fee;
  }

  private Amount money(String what, String text) {
    Amount amount = amount(what, text);
    if (!amount.unit().isEmpty() && !Currencies.isCurrency(amount.unit())) {
      throw new BadRow(
          "the %s %s has %s, which is not a currency"
              .formatted(what, quote(text), quote(amount.unit())));
    }
    return amount;
  }

  private Amount amount(String what, String text) {
    NumberCell number = NumberCell.parse(text);
    if (number == null) {
      throw new BadRow(
          "the " + what + (text.isEmpty() ? " is empty" : " " + quote(text) + " is not a number"));
    }
    BigDecimal size = conventions.sizeOf(number, what, text);
    return new Amount(size, number.negative() && size.signum() != 0, number.unit());
  }

  private static String plain(String what, BigDecimal value) {
    BigDecimal exact = value.stripTrailingZeros();
    if (exact.scale() > DIGITS_EACH_SIDE || exact.precision() - exact.scale() > DIGITS_EACH_SIDE) {
      throw new BadRow(
          "the " + what + " " + exact + " has over 24 digits on one side of the point");
    }
    return exact.toPlainString();
  }

  private static String firstOf(String one, String two, String three) {
    return !one.isEmpty() ? one : !two.isEmpty() ? two : three;
  }
}
