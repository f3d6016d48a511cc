package dev.dibs.importer.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Entries.Entry;
import dev.dibs.importer.read.Pricing.Priced;
import dev.dibs.importer.read.Trade.Labels;
import dev.dibs.importer.read.Trade.Origin;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Price;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import dev.dibs.importer.read.Trade.When;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes trades of a row, or says what is wrong with it. It applies the ledger's own limits. */
final class TradeReader {
  private static final int LONGEST_NAME = 200;
  private static final int LONGEST_TEXT = 1000;
  private static final Pattern COUNT_UNIT = Pattern.compile("(?i)|shares?|units?|pcs\\.?|stk\\.?");
  private static final Pattern DESCRIBES_A_TRADE = Pattern.compile("\\d +@ +\\D?\\d");
  private static final Pattern RATIO = Pattern.compile(" ?(?::|/|-?for-?) ?");

  /** A spreadsheet turns a long id into 1.23457E+11, which names no trade any more. */
  private static final Pattern SPOILT_ID = Pattern.compile("\\d([.,]\\d+)?[eE]\\+\\d+");

  private final Layout layout;
  private final Entries entries;
  private final Pricing pricing;
  private final Remarks remarks;
  private final boolean exact;
  private final String withdrawalFee;

  TradeReader(Format format, Layout layout, Entries entries, Remarks remarks) {
    this.layout = layout;
    this.entries = entries;
    this.remarks = remarks;
    pricing = new Pricing(format, layout, entries);
    exact = format.is("exact", "yes");
    withdrawalFee = format.value("withdrawal_fee").toLowerCase(Locale.ROOT);
  }

  List<Trade> read(Entry entry, Meaning meaning, When when) {
    if (!entry.fault().isEmpty()) {
      throw new BadRow(entry.fault());
    } else if (entry.token().isEmpty()) {
      throw new BadRow(
          "the token is empty. If another column has it, use --column token=HEADER. If such rows move only money, use --side \"%s\"=skip"
              .formatted(Format.NO_TOKEN));
    } else if (!exact
        && entry.token().contains("@")
        && DESCRIBES_A_TRADE.matcher(entry.token()).find()) {
      throw new BadRow(
          "the token %s describes one trade. Take the name from it with a pattern, as in --column 'token=HEADER ~ (.+) \\d+ @'"
              .formatted(quote(entry.token())));
    }
    Posts posts = new Posts(entry, when);
    switch (meaning) {
      case WITHDRAWAL -> withdrawal(entry, posts);
      case SPLIT, SPLIT_OUT, RATIO -> split(entry, meaning, posts);
      case TRANSFER, TRANSFER_OUT, TRANSFER_IN -> transfer(entry, meaning, posts);
      case FEE -> posts.add(Side.CHARGE, "", pricing.ofCharge(entry));
      default -> trade(entry, meaning, posts);
    }
    return posts.trades;
  }

  /** What a row is paid in, whether or not its amounts can be read. */
  String currencyOf(Entry entry) {
    NumberCell amount =
        NumberCell.parse(
            Cells.firstOf(layout.get(Field.UNIT_PRICE, entry.row()), entry.total().text()));
    return Currencies.code(
        Cells.firstOf(
            entry.money(),
            layout.get(Field.CURRENCY, entry.row()),
            amount == null ? "" : amount.unit()));
  }

  private void trade(Entry entry, Meaning meaning, Posts posts) {
    // A row with only the money may be half of a trade, as in a merger for cash.
    boolean half = Cells.isNothing(entry.quantity()) && NumberCell.isFilled(entry.total().text());
    Pricing.Amount quantity =
        half ? new Pricing.Amount(BigDecimal.ZERO, false, "") : quantityOf(entry);
    boolean buy =
        meaning == Meaning.TRADE
            ? !quantity.negative()
            : meaning == Meaning.BUY || meaning == Meaning.FREE;
    if (buy && quantity.negative()) {
      throw new BadRow("it is a buy, but the quantity " + quote(entry.quantity()) + " is negative");
    } else if (!buy && !quantity.negative() && entries.hasLegs()) {
      throw new BadRow("it is a sale, but its legs say the opposite");
    }
    Priced priced =
        meaning == Meaning.FREE
            ? pricing.unpriced(entry, new Price("0", false))
            : pricing.of(entry, buy, quantity.size());
    posts.add(
        buy ? Side.BUY : Side.SELL, half ? "" : Trade.checked("quantity", quantity.size()), priced);
    if (meaning == Meaning.SWAP) {
      String received =
          Trade.checked(
              "quantity",
              pricing.amount("quantity received", layout.get(Field.RECEIVED, entry.row())).size());
      BigDecimal worth =
          priced.price().isNone()
              ? BigDecimal.ZERO
              : posts.trades.get(0).terms().money().max(BigDecimal.ZERO);
      Terms bought =
          new Terms(Side.BUY, received, Price.of("total", worth, true), "0", Price.NONE, "0");
      posts.add(
          entries.tokenOf(layout.get(Field.RECEIVED_CURRENCY, entry.row())),
          bought,
          priced.currency(),
          Role.PLAIN,
          "-in");
    }
  }

  private void withdrawal(Entry entry, Posts posts) {
    BigDecimal size = quantityOf(entry).size();
    Priced fees = pricing.unpriced(entry, Price.NONE);
    Map<String, BigDecimal> inKind = new LinkedHashMap<>(fees.inKind());
    if (fees.fee().signum() != 0 && fees.currency().isEmpty()) {
      // A fee with no currency is taken to be in the token, which withdrawal_fee confirms.
      inKind.merge(entry.token(), fees.fee(), BigDecimal::add);
    } else if (fees.fee().signum() != 0) {
      remarks.note("Fees in money on withdrawals were left out, since they change no holding.");
    }
    if (inKind.containsKey(entry.token()) && withdrawalFee.isEmpty()) {
      throw new BadRow(
          "its fee is in the token. Use --withdrawal-fee extra if that left on top of the quantity, or --withdrawal-fee included if the quantity is all that left");
    } else if (withdrawalFee.equals("included")) {
      inKind.remove(entry.token());
    }
    // A program that adds in binary writes 32.156874000000003, which is more than is held.
    BigDecimal rounded = size.round(new MathContext(15)).stripTrailingZeros();
    int digits = size.stripTrailingZeros().precision();
    if (!exact && (digits == 16 || digits == 17) && rounded.precision() <= 11) {
      remarks.note(
          "Withdrawals that end in floating-point noise, as 0.30000000000000004 does, were rounded.");
      size = rounded;
    }
    posts.add(
        Side.WITHDRAWAL,
        Trade.checked("quantity", size),
        new Priced(Price.NONE, BigDecimal.ZERO, "", inKind));
  }

  private void split(Entry entry, Meaning meaning, Posts posts) {
    String ratio =
        Cells.firstOf(
            layout.get(Field.RATIO, entry.row()), meaning == Meaning.RATIO ? entry.quantity() : "");
    if (ratio.isEmpty()) {
      Pricing.Amount quantity = quantityOf(entry);
      boolean leaves = quantity.negative() || meaning == Meaning.SPLIT_OUT;
      String change =
          Trade.checked("quantity", leaves ? quantity.size().negate() : quantity.size());
      posts.add(
          entry.token(), Terms.moving(Side.SPLIT, change), "", exact ? Role.PLAIN : Role.LEG, "");
      return;
    }
    String[] parts = RATIO.split(ratio, 2);
    List<Pricing.Amount> sides =
        Stream.of(parts[0], parts.length < 2 ? "1" : parts[1])
            .map(part -> pricing.amount("ratio", part))
            .toList();
    if (sides.stream().anyMatch(side -> side.negative() || side.size().signum() == 0)) {
      throw new BadRow("the ratio " + quote(ratio) + " is not of the form 10:1");
    }
    String plain =
        sides.stream()
            .map(side -> Trade.checked("ratio", side.size()))
            .collect(Collectors.joining(":"));
    posts.add(entry.token(), Terms.moving(Side.SPLIT, plain), "", Role.PLAIN, "");
  }

  /** What arrives keeps the row's total, which is its cost if the other side is not in the file. */
  private void transfer(Entry entry, Meaning meaning, Posts posts) {
    Pricing.Amount quantity = quantityOf(entry);
    boolean leaves =
        meaning == Meaning.TRANSFER ? quantity.negative() : meaning == Meaning.TRANSFER_OUT;
    if (!leaves && quantity.negative()) {
      throw new BadRow("it arrives, but the quantity " + quote(entry.quantity()) + " is negative");
    }
    Priced priced =
        leaves || !NumberCell.isFilled(entry.total().text())
            ? new Priced(Price.NONE, BigDecimal.ZERO, "", Map.of())
            : pricing.of(entry, true, quantity.size());
    posts.add(
        leaves ? Side.TRANSFER_OUT : Side.TRANSFER_IN,
        Trade.checked("quantity", quantity.size()),
        priced);
  }

  private Pricing.Amount quantityOf(Entry entry) {
    Pricing.Amount quantity = pricing.amount("quantity", entry.quantity());
    String unit = quantity.unit();
    if (!unit.isEmpty()
        && !COUNT_UNIT.matcher(unit).matches()
        && !entries.tokenOf(unit).equalsIgnoreCase(entry.token())) {
      throw new BadRow(
          "the quantity %s is not a number of %s. If it is in another column, use --column quantity=HEADER"
              .formatted(quote(entry.quantity()), entry.token()));
    } else if (quantity.size().signum() == 0) {
      throw new BadRow("the quantity is zero");
    }
    return quantity;
  }

  private static String name(String what, String text) {
    if (text.isEmpty()) {
      throw new BadRow("the " + what + " is empty");
    }
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        throw new BadRow("the " + what + " " + quote(text) + " has a control character");
      }
    }
    return within(LONGEST_NAME, what, text);
  }

  private static String within(int longest, String what, String text) {
    if (text.codePointCount(0, text.length()) > longest) {
      throw new BadRow(
          "the %s %s is longer than %d characters".formatted(what, quote(text), longest));
    }
    return text;
  }

  /** The trades of one row. */
  private final class Posts {
    private final List<Trade> trades = new ArrayList<>(2);
    private final Entry entry;
    private final When when;

    Posts(Entry entry, When when) {
      this.entry = entry;
      this.when = when;
    }

    /** The row's own trade, and a withdrawal for each fee that was paid in a token. */
    void add(Side side, String quantity, Priced priced) {
      boolean total = get(Field.LOCAL_UNIT_PRICE).isEmpty();
      String text = side.isPriced() ? get(total ? Field.LOCAL_TOTAL : Field.LOCAL_UNIT_PRICE) : "";
      Price local =
          text.isEmpty()
              ? Price.NONE
              : Price.of("local price", pricing.amount("local price", text).size(), total);
      String localFee =
          side.isPriced() && NumberCell.isFilled(get(Field.LOCAL_FEE))
              ? Trade.checked("local fee", pricing.amount("local fee", get(Field.LOCAL_FEE)).size())
              : "0";
      if (local.isNone() && !localFee.equals("0")) {
        throw new BadRow("it has a local fee, but no local price");
      } else if (side != Side.CHARGE || priced.fee().signum() != 0) {
        Terms terms =
            new Terms(
                side,
                quantity,
                priced.price(),
                Trade.checked("fee", priced.fee()),
                local,
                localFee);
        add(entry.token(), terms, priced.currency(), Role.PLAIN, "");
      }
      priced
          .inKind()
          .forEach(
              (token, fee) -> {
                remarks.note("Fees that were paid in a token were posted as withdrawals of it.");
                add(
                    token,
                    Terms.moving(Side.WITHDRAWAL, Trade.checked("fee", fee)),
                    "",
                    Role.TOKEN_FEE,
                    "-fee");
              });
    }

    void add(String token, Terms terms, String currency, Role role, String keySuffix) {
      String account = Cells.firstOf(get(Field.ACCOUNT), "default");
      String key = get(Field.KEY).isEmpty() ? "" : name("key", get(Field.KEY) + keySuffix);
      Position position =
          new Position(
              name("account", exact ? account : Cells.composed(account)), name("token", token));
      Labels labels =
          new Labels(
              exact ? get(Field.CURRENCY) : within(LONGEST_NAME, "currency", currency),
              within(LONGEST_NAME, "currency", get(Field.LOCAL_CURRENCY)),
              within(LONGEST_TEXT, "memo", get(Field.MEMO)),
              get(Field.REASON).isBlank() ? "" : within(LONGEST_TEXT, "reason", get(Field.REASON)));
      String id = get(Field.ID);
      id =
          Cells.isNothing(id) || SPOILT_ID.matcher(id).matches()
              ? ""
              : id.startsWith("0") ? id.replaceFirst("^0+", "") : id;
      Origin origin =
          new Origin(
              role,
              brief(entry.kind()),
              entry.money().isEmpty() ? "" : brief(get(Field.TOKEN)),
              brief(id),
              brief(get(Field.TRANSFER)),
              List.of());
      trades.add(new Trade(entry.row().number(), position, when, terms, key, labels, origin));
    }

    private String brief(String text) {
      return text.substring(0, Math.min(text.length(), LONGEST_NAME));
    }

    private String get(Field field) {
      return layout.get(field, entry.row());
    }
  }
}
