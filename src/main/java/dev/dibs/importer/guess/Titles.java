package dev.dibs.importer.guess;

import static dev.dibs.cli.output.Terminal.quote;
import static java.util.Map.entry;

import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Column;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.cell.DateCell;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.read.Layout;
import dev.dibs.importer.read.Sheet.Row;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Proposes which column holds which field, by its title and, where that says nothing, its cells.
 */
final class Titles {
  /** The rank of a header that names all that a trade needs. */
  static final int COMPLETE = 400;

  /**
   * The most telling first. Keys come from the columns that are chosen, so a new title for a date,
   * a time or an amount goes at the end of its list.
   */
  private static final Map<Field, String> USUAL =
      new EnumMap<>(
          Map.ofEntries(
              entry(
                  Field.DATE,
                  "date tradedate transactiondate executiondate datetime dateandtime timestamp executedat filledat executiontime tradetime"
                      + " transactiontime utctime dateutc timestamputc timeutc activitydate rundate createdat datum fecha day when"),
              entry(Field.TIME, "time timeofday uhrzeit zeit heure hora"),
              entry(Field.ACCOUNT, "account accountname"),
              entry(
                  Field.TOKEN,
                  "token symbol ticker tickersymbol asset baseasset basecurrency coin cryptocurrency crypto instrument isin security"
                      + " stock assetname product pair market"),
              entry(
                  Field.SIDE,
                  "side buysell buyorsell bs tradeside orderside direction action tradetype transactiontype type operation transcode"
                      + " activity transaction kind typ transactionkind"),
              entry(Field.STATUS, "status orderstatus state"),
              entry(
                  Field.QUANTITY,
                  "quantity qty quantitytransacted filledquantity filledqty executedquantity executedqty executed filled shares"
                      + " noofshares numberofshares units size volume vol menge anzahl quantité cantidad baseamount quantità aantal stück antal amount"),
              entry(
                  Field.UNIT_PRICE,
                  "unitprice priceperunit pricepershare priceshare pricepercoin pricepertoken executionprice fillprice tradeprice"
                      + " tprice averageprice avgprice price priceattransaction spotpriceattransaction spotprice shareprice unitcost rate kurs preis prix precio koers prezzo"),
              // A total after the fee comes first, since it shows a charge that was missed.
              entry(
                  Field.TOTAL,
                  "netamount nettotal netcash netproceeds netvalue total totalamount totalvalue totalcost totalprice totaltradevalue"
                      + " transactionamount receivedpaidamount settlementamount amount betrag gesamtbetrag bedrag montant importe importo grossamount"
                      + " subtotal quoteamount quoteqty tradevalue trademoney consideration proceeds value cost belopp"),
              entry(
                  Field.CURRENCY,
                  "pricecurrency spotpricecurrency quotecurrency quoteasset currency ccy instrumentcurrency tradecurrency currencyprimary"),
              entry(Field.TOTAL_CURRENCY, "totalcurrency settlementcurrency accountcurrency"),
              entry(
                  Field.FEE_CURRENCY,
                  "feecurrency feeasset feecoin feeccy commissioncurrency commissionasset"),
              entry(
                  Field.EXCHANGE_RATE,
                  "exchangerate fxrate basefxrate fxratetobase conversionrate wechselkurs wisselkoers valutakurs"),
              entry(Field.LOCAL_UNIT_PRICE, "localunitprice localprice unitpricelocal pricelocal"),
              entry(Field.LOCAL_FEE, "localfee feelocal"),
              entry(
                  Field.ID,
                  "tradeid executionid execid fillid transactionid txid orderid ordernumber orderno id"),
              entry(Field.KEY, "key")));

  private static final List<String> FEES =
      Cells.list("fee fees commission commissions comm gebühr gebühren frais comisión");
  private static final List<String> CHARGES =
      Cells.list(
          "stamp duty tax taxes vat levy charge charges costs brokerage courtage provision kosten spese");
  private static final List<String> ABOUT_FEES =
      Cells.list(
          "rate type tier percent pct local net incl including inclusive excl excluding with without before after price unit");
  private static final List<String> UNITS =
      Cells.list("currency cur ccy asset coin token symbol ticker");
  private static final List<String> AMOUNTS = Cells.list("amount quantity qty");
  private static final List<String> SENT =
      Cells.list("sent sell sold input outgoing out debited debit from paid spent");
  private static final List<String> RECEIVED =
      Cells.list("received buy bought output incoming in credited credit to");
  private static final List<String> NO_AMOUNTS =
      Cells.list(
          "id number no nr ref reference order account isin cusip sedol wkn date datum time timestamp year note notes comment description memo name");
  private static final List<String> OTHER_DATES =
      Cells.list("settle settlement settled value valuta ex pay expiry expiration maturity report");

  private final List<Column> columns;
  private final Format given;
  private final List<Row> sample;
  private final Layout names;
  private final List<Column> free;
  private Format format;

  /** Keeps what the flags have given. */
  Titles(List<Column> columns, Format given, List<Row> sample) {
    this.columns = columns;
    this.given = given;
    this.sample = sample;
    names = new Layout(given, columns);
    free = new ArrayList<>(names.unknown());
    format = given;
    propose();
  }

  Format format() {
    return format;
  }

  /** Orders rows by how much they look like a header. */
  int rank() {
    boolean legs = format.has(Field.SENT);
    long named =
        Stream.of(
                Field.DATE,
                Field.TOKEN,
                Field.QUANTITY,
                format.says("total") ? Field.TOTAL : Field.UNIT_PRICE)
            .filter(field -> format.says(field.label()) || (legs && field != Field.DATE))
            .count();
    return 100 * Math.max(0, (int) named - names.faults().size()) + Math.min(columns.size(), 99);
  }

  /** Whether numbers in it are an id, a date or a remark, and so need no check. */
  static boolean holdsNoAmounts(Column column) {
    List<String> words = column.words();
    return column.title().contains("#")
        || (!words.isEmpty() && NO_AMOUNTS.contains(words.get(words.size() - 1)));
  }

  /** Whether it may hold the part of an order that was traded. */
  static boolean namesAFill(Column column) {
    return column.letters().matches("(quantity|qty)?(filled|executed)(quantity|qty)?");
  }

  private void propose() {
    // With --column side=, the total's sign may be what tells a buy from a sale.
    free.addAll(names.columnsOf(Field.SIDE));
    Stream.of(
            Field.DATE,
            Field.TIME,
            Field.ACCOUNT,
            Field.TOKEN,
            Field.STATUS,
            Field.QUANTITY,
            Field.UNIT_PRICE,
            Field.TOTAL,
            Field.LOCAL_UNIT_PRICE,
            Field.LOCAL_FEE,
            Field.ID,
            Field.KEY)
        .forEach(field -> take(field, usual(field)));
    // An Amount is the money, unless some other column could be.
    if (Cells.letters(format.value("quantity")).equals("amount")
        && !given.says("quantity")
        && !format.says("unit_price")
        && !format.says("total")
        && where(
                c ->
                    !holdsNoAmounts(c)
                        && !holdsFees(c)
                        && all(c, cell -> NumberCell.parse(cell) != null))
            .isEmpty()) {
      format = format.plus(Field.TOTAL, format.value("quantity")).without("quantity");
    }
    if (!format.says("date") && format.has(Field.TIME) && !given.says("time")) {
      format = format.plus(Field.DATE, format.value("time")).without("time");
    }
    take(
        Field.DATE,
        where(
            c ->
                !says(c, OTHER_DATES)
                    && all(
                        c,
                        cell ->
                            cell.length() > 5
                                && DateCell.parse(cell) != null
                                && (NumberCell.parse(cell) == null || says(c, List.of("date"))))));
    if (!format.says("token") || !format.says("quantity") || given.says("sent")) {
      legs();
    }
    take(
        Field.TOKEN,
        format.has(Field.SENT)
            ? List.of()
            : where(c -> says(c, List.of("ticker", "symbol", "isin"))));
    take(
        Field.TOKEN,
        format.has(Field.SENT)
            ? List.of()
            : where(c -> c.title().equalsIgnoreCase("currency") && !all(c, Currencies::isFiat)));
    side();
    if (!given.says("fee")) {
      where(Titles::holdsFees).forEach(column -> add(Field.FEE, column));
    }
    currencies();
    take(
        Field.EXCHANGE_RATE,
        format.has(Field.TOTAL) && format.has(Field.UNIT_PRICE)
            ? usual(Field.EXCHANGE_RATE)
            : List.of());
    // A column whose place a flag has given to another, or to none, has been answered for.
    Stream.of(
            Field.QUANTITY,
            Field.UNIT_PRICE,
            Field.TOTAL,
            Field.FEE,
            Field.EXCHANGE_RATE,
            Field.LOCAL_UNIT_PRICE,
            Field.LOCAL_FEE)
        .filter(field -> given.says(field.label()))
        .flatMap(
            field ->
                (field == Field.FEE ? where(c -> holdsFees(c) || says(c, CHARGES)) : usual(field))
                    .stream())
        .toList()
        .forEach(column -> add(Field.IGNORE, column));
  }

  /** The column with most buys and sales. A second, such as Type, speaks where that is empty. */
  private void side() {
    List<Column> titled =
        Cells.list(USUAL.getOrDefault(Field.SIDE, "")).stream()
            .flatMap(t -> where(c -> c.letters().equals(t)).stream())
            .toList();
    Function<Column, Long> trades =
        c -> sample.stream().filter(row -> Words.isBuyOrSale(row.get(c))).count();
    Column first =
        Stream.concat(
                titled.stream(),
                where(c -> 2 * trades.apply(c) >= Math.max(1, sample.size() / 2)).stream())
            .reduce((one, other) -> trades.apply(other) > 0 && trades.apply(one) == 0 ? other : one)
            .orElse(null);
    if (first != null && !given.says("side")) {
      List<Column> both =
          Stream.concat(Stream.of(first), titled.stream())
              .distinct()
              .limit(sample.stream().anyMatch(row -> row.get(first).isEmpty()) ? 2 : 1)
              .toList();
      format =
          format.plus(
              Field.SIDE, both.stream().map(names::nameOf).collect(Collectors.joining(" | ")));
      free.removeAll(both);
    }
  }

  /** What was sent and what was received. Bare Debit and Credit beside a token are only money. */
  private void legs() {
    Function<List<String>, List<Column>> amounts =
        way -> where(c -> says(c, way) && c.words().size() == (says(c, AMOUNTS) ? 2 : 1));
    Function<List<String>, List<Column>> units =
        way -> where(c -> says(c, way) && c.words().size() == 2 && says(c, UNITS));
    if (given.says("sent")
        || (amounts.apply(SENT).size() == 1
            && amounts.apply(RECEIVED).size() == 1
            && (!format.says("token") || !units.apply(SENT).isEmpty()))) {
      Stream.of("token", "quantity", "unit_price", "total")
          .filter(part -> !given.says(part))
          .forEach(part -> format = format.without(part));
      take(Field.SENT, amounts.apply(SENT));
      take(Field.RECEIVED, amounts.apply(RECEIVED));
      take(Field.SENT_CURRENCY, units.apply(SENT));
      take(Field.RECEIVED_CURRENCY, units.apply(RECEIVED));
    }
  }

  private void currencies() {
    Layout layout = new Layout(format, columns);
    for (List<Field> pair :
        List.of(
            List.of(Field.SENT, Field.SENT_CURRENCY),
            List.of(Field.RECEIVED, Field.RECEIVED_CURRENCY),
            List.of(Field.UNIT_PRICE, Field.CURRENCY),
            List.of(Field.TOTAL, Field.TOTAL_CURRENCY))) {
      take(pair.get(1), layout.columnsOf(pair.get(0)).stream().flatMap(this::companionOf).toList());
    }
    List<Column> fees = layout.columnsOf(Field.FEE);
    if (!given.says("fee_currency")
        && fees.stream().flatMap(this::companionOf).findAny().isPresent()) {
      fees.forEach(
          fee ->
              format =
                  format.plus(
                      Field.FEE_CURRENCY,
                      companionOf(fee).map(names::nameOf).findFirst().orElse("\"\"")));
    }
    free.removeIf(c -> c.letters().equals("currency") && !c.remark().isEmpty());
    take(Field.FEE_CURRENCY, fees.isEmpty() ? List.of() : usual(Field.FEE_CURRENCY));
    take(Field.TOTAL_CURRENCY, usual(Field.TOTAL_CURRENCY).stream().limit(1).toList());
    take(Field.CURRENCY, usual(Field.CURRENCY).stream().limit(1).toList());
    List<Column> fiat = where(c -> !says(c, FEES) && all(c, Currencies::isFiat));
    take(Field.CURRENCY, format.has(Field.SENT) ? List.of() : fiat);
  }

  /**
   * "Currency (Fee)" or "Fee Currency" anywhere, or a neighbour with no title or a repeated one.
   */
  private Stream<Column> companionOf(Column amount) {
    String stem = amount.letters().replaceFirst("(?<=.)(amount|quantity|qty|price)$", "");
    return free.stream()
        .filter(
            c ->
                (c.letters().equals("currency")
                        && Cells.letters(c.remark()).equals(Cells.letters(amount.title())))
                    || (!stem.isEmpty()
                        && List.of(stem + "currency", amount.letters() + "currency")
                            .contains(c.letters()))
                    || (c.index() == amount.index() + 1
                        && names.nameOf(c).startsWith("#")
                        && (says(c, UNITS) || all(c, Currencies::isCurrency))))
        .limit(1);
  }

  /** Brokers spread a trade's charges over columns with many names. */
  private static boolean holdsFees(Column column) {
    List<String> words = column.words();
    return says(column, FEES)
        && !says(column, ABOUT_FEES)
        && !UNITS.contains(words.get(words.size() - 1))
        && (!words.contains("total") || words.size() == 2);
  }

  private void take(Field field, List<Column> found) {
    if (format.says(field.label()) || found.isEmpty()) {
      return;
    } else if (found.size() == 1 || field == Field.ID) {
      add(field, found.get(0));
      return;
    }
    format =
        format.asking(
            field.label(),
            "",
            "%s could each be the %s. Choose with --column %2$s=HEADER"
                .formatted(
                    found.stream()
                        .map(c -> quote(names.nameOf(c)))
                        .collect(Collectors.joining(" and ")),
                    field.label()));
  }

  private void add(Field field, Column column) {
    format = format.plus(field, names.nameOf(column));
    free.remove(column);
  }

  private List<Column> usual(Field field) {
    return Cells.list(USUAL.getOrDefault(field, "?")).stream()
        .map(title -> where(column -> column.letters().equals(title)))
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  private List<Column> where(Predicate<Column> test) {
    return free.stream().filter(test).toList();
  }

  /** Whether the sample has cells in this column, and all of them pass. */
  private boolean all(Column column, Predicate<String> test) {
    List<String> cells =
        sample.stream()
            .map(row -> row.get(column))
            .filter(cell -> !cell.isEmpty() && !cell.equals(column.title()))
            .toList();
    return !cells.isEmpty() && cells.stream().allMatch(test);
  }

  private static boolean says(Column column, List<String> words) {
    return !Collections.disjoint(column.words(), words);
  }
}
