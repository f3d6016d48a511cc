package dev.dibs.importer.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Lexicon;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.format.Field;
import dev.dibs.importer.format.Meaning;
import dev.dibs.importer.read.Amounts.Amount;
import dev.dibs.importer.read.Amounts.Priced;
import dev.dibs.importer.read.Entries.Entry;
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
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes trades of one row, or says what is wrong with it. It applies the ledger's own limits. */
record TradeReader(Entries entries, Pricing pricing, Findings findings, Entry entry, When when) {
  private static final int LONGEST_NAME = 200;
  private static final int LONGEST_TEXT = 1000;
  private static final Pattern DESCRIBES_A_TRADE = Pattern.compile("\\d +@ +\\D?\\d");

  /** A spreadsheet drops an id's first zeros, and turns a long one into 1.23457E+11. */
  private static final Pattern SPOILT = Pattern.compile("^\\d([.,]\\d+)?[eE]\\+\\d+$|^0+");

  List<Trade> read(Meaning meaning) {
    String token = entry.token();
    if (!entry.fault().isEmpty()) {
      throw new BadRow(entry.fault());
    } else if (token.isEmpty()) {
      throw new BadRow(
          "the token is empty. If another column has it, use --column token=HEADER. If such rows move only money, use --side \"(no token)\"=skip");
    } else if (!entries.exact && token.contains("@") && DESCRIBES_A_TRADE.matcher(token).find()) {
      throw BadRow.of(
          "token",
          token,
          "describes one trade. Take the name from it with a pattern, as in --column 'token=HEADER ~ (.+) \\d+ @'");
    }
    return switch (meaning) {
      case WITHDRAWAL -> withdrawal();
      case SPLIT, SPLIT_OUT, RATIO -> List.of(split(meaning));
      case TRANSFER, TRANSFER_OUT, TRANSFER_IN -> transfer(meaning);
      case FEE -> withFees(Side.CHARGE, null, pricing.ofCharge(entry));
      default -> trade(meaning);
    };
  }

  private List<Trade> trade(Meaning meaning) {
    // A row with only the money may be half of a trade, as in a merger for cash.
    boolean half = Cells.isNothing(entry.quantity()) && entry.hasTotal();
    Amount quantity = half ? new Amount(BigDecimal.ZERO, false, "") : quantity();
    boolean buy = meaning.buys(quantity.negative());
    if (buy && quantity.negative()) {
      throw BadRow.of("quantity", entry.quantity(), "of a buy is negative");
    } else if (!buy && !quantity.negative() && entries.hasLegs()) {
      throw new BadRow("it is a sale, but its legs say the opposite");
    }
    Priced priced =
        meaning == Meaning.FREE
            ? pricing.unpriced(entry).at(new Price("0", false))
            : pricing.of(entry, buy, quantity.size());
    List<Trade> trades =
        withFees(buy ? Side.BUY : Side.SELL, half ? null : quantity.size(), priced);
    if (meaning == Meaning.SWAP) {
      String received = pricing.amounts.plain("quantity received", entry.get(Field.RECEIVED));
      BigDecimal worth = priced.price().isNone() ? BigDecimal.ZERO : trades.get(0).terms().money();
      Terms bought = Terms.buy(received, Price.of("total", worth.max(BigDecimal.ZERO), true), "0");
      String token = entries.tokenOf(entry.get(Field.RECEIVED_CURRENCY));
      trades.add(of(token, bought, priced.currency(), Role.PLAIN, "-in"));
    }
    return trades;
  }

  private List<Trade> withdrawal() {
    BigDecimal size = quantity().size();
    Priced fees = pricing.unpriced(entry);
    Map<String, BigDecimal> inKind = new LinkedHashMap<>(fees.inKind());
    if (fees.fee().signum() != 0 && fees.currency().isEmpty()) {
      // A fee with no currency is taken to be in the token, which withdrawal_fee confirms.
      inKind.merge(entry.token(), fees.fee(), BigDecimal::add);
    } else if (fees.fee().signum() != 0) {
      findings.note("Fees in money on withdrawals were left out, since they change no holding.");
    }
    if (inKind.containsKey(entry.token()) && !entries.format.says("withdrawal_fee")) {
      throw new BadRow(
          "its fee is in the token. Use --withdrawal-fee extra if that left on top of the quantity, or --withdrawal-fee included if the quantity is all that left");
    } else if (entries.format.is("withdrawal_fee", "included")) {
      inKind.remove(entry.token());
    }
    // A program that adds in binary writes 32.156874000000003, which is more than is held.
    BigDecimal rounded = size.round(new MathContext(15)).stripTrailingZeros();
    int digits = size.stripTrailingZeros().precision();
    if (!entries.exact && (digits == 16 || digits == 17) && rounded.precision() <= 11) {
      findings.note(
          "Withdrawals that end in floating-point noise, as 0.30000000000000004 does, were rounded.");
      size = rounded;
    }
    return withFees(Side.WITHDRAWAL, size, new Priced(Price.NONE, BigDecimal.ZERO, "", inKind));
  }

  private Trade split(Meaning meaning) {
    String ratio =
        Cells.firstOf(entry.get(Field.RATIO), meaning == Meaning.RATIO ? entry.quantity() : "");
    if (ratio.isEmpty()) {
      Amount quantity = quantity();
      String sign = quantity.negative() || meaning == Meaning.SPLIT_OUT ? "-" : "";
      Terms terms = Terms.moving(Side.SPLIT, sign + Trade.checked("quantity", quantity.size()));
      return of(entry.token(), terms, "", entries.exact ? Role.PLAIN : Role.LEG, "");
    }
    String[] parts = ratio.split(" ?(?::|/|-?for-?) ?", 2);
    String after = pricing.amounts.plain("ratio", parts[0]);
    String before = parts.length < 2 ? "1" : pricing.amounts.plain("ratio", parts[1]);
    if (after.equals("0")
        || before.equals("0")
        || Stream.of(parts).anyMatch(part -> pricing.amounts.read("ratio", part).negative())) {
      throw BadRow.of("ratio", ratio, "is not of the form 10:1");
    }
    Trade split =
        of(entry.token(), Terms.moving(Side.SPLIT, after + ":" + before), "", Role.PLAIN, "");
    String change =
        entries.exact && meaning != Meaning.RATIO && entry.hasQuantity()
            ? Trade.plain(quantity().size())
            : "";
    return split.with(split.terms(), split.origin().ofSplit(Role.PLAIN, change));
  }

  /** What arrives keeps the row's total, which is its cost if the other side is not in the file. */
  private List<Trade> transfer(Meaning meaning) {
    Amount quantity = quantity();
    if (meaning == Meaning.TRANSFER ? quantity.negative() : meaning == Meaning.TRANSFER_OUT) {
      return withFees(Side.TRANSFER_OUT, quantity.size(), Priced.NONE);
    } else if (quantity.negative()) {
      throw BadRow.of("quantity", entry.quantity(), "of what arrives is negative");
    }
    Priced priced = entry.hasTotal() ? pricing.of(entry, true, quantity.size()) : Priced.NONE;
    return withFees(Side.TRANSFER_IN, quantity.size(), priced);
  }

  private Amount quantity() {
    Amount quantity = pricing.amounts.read("quantity", entry.quantity());
    String unit = quantity.unit();
    if (!unit.isEmpty()
        && !Lexicon.has("count", unit)
        && !entries.tokenOf(unit).equalsIgnoreCase(entry.token())) {
      throw new BadRow(
          "the quantity %s is not a number of %s. If it is in another column, use --column quantity=HEADER"
              .formatted(quote(entry.quantity()), entry.token()));
    } else if (quantity.size().signum() == 0) {
      throw new BadRow("the quantity is zero");
    }
    return quantity;
  }

  /** The row's own trade, and a withdrawal for each fee that was paid in a token. */
  private List<Trade> withFees(Side side, @Nullable BigDecimal size, Priced priced) {
    boolean total = entry.get(Field.LOCAL_UNIT_PRICE).isEmpty();
    String text =
        side.isPriced() ? entry.get(total ? Field.LOCAL_TOTAL : Field.LOCAL_UNIT_PRICE) : "";
    Price local =
        text.isEmpty() ? Price.NONE : new Price(pricing.amounts.plain("local price", text), total);
    text = side.isPriced() ? entry.get(Field.LOCAL_FEE) : "";
    String localFee = NumberCell.isFilled(text) ? pricing.amounts.plain("local fee", text) : "0";
    List<Trade> trades = new ArrayList<>(2);
    if (local.isNone() && !localFee.equals("0")) {
      throw new BadRow("it has a local fee, but no local price");
    } else if (side != Side.CHARGE || priced.fee().signum() != 0) {
      String quantity = size == null ? "" : Trade.checked("quantity", size);
      Terms terms =
          new Terms(
              side, quantity, priced.price(), Trade.checked("fee", priced.fee()), local, localFee);
      trades.add(of(entry.token(), terms, priced.currency(), Role.PLAIN, ""));
    }
    for (Map.Entry<String, BigDecimal> fee : priced.inKind().entrySet()) {
      findings.note("Fees that were paid in a token were posted as withdrawals of it.");
      Terms terms = Terms.moving(Side.WITHDRAWAL, Trade.checked("fee", fee.getValue()));
      trades.add(of(fee.getKey(), terms, "", Role.TOKEN_FEE, "-fee"));
    }
    return trades;
  }

  private Trade of(String token, Terms terms, String currency, Role role, String keySuffix) {
    String account = Cells.firstOf(entry.get(Field.ACCOUNT), "default");
    account = name("account", entries.exact ? account : Cells.composed(account));
    String key =
        entry.get(Field.KEY).isEmpty() ? "" : name("key", entry.get(Field.KEY) + keySuffix);
    String reason = entry.get(Field.REASON);
    Labels labels =
        new Labels(
            within(LONGEST_NAME, "currency", entries.exact ? entry.get(Field.CURRENCY) : currency),
            within(LONGEST_NAME, "currency", entry.get(Field.LOCAL_CURRENCY)),
            within(LONGEST_TEXT, "memo", entry.get(Field.MEMO)),
            reason.isBlank() ? "" : within(LONGEST_TEXT, "reason", reason));
    String id = entry.get(Field.ID);
    id = Cells.isNothing(id) ? "" : SPOILT.matcher(id).replaceFirst("");
    String pair = entry.money().isEmpty() ? "" : entry.get(Field.TOKEN);
    // Thousands of trades are sorted in memory, so they keep no long texts.
    List<String> cells = new ArrayList<>(entry.row().cells());
    cells.removeIf(cell -> cell.isEmpty() || cell.length() > LONGEST_NAME);
    String kind = entry.kind().substring(0, Math.min(entry.kind().length(), LONGEST_NAME));
    Origin origin = new Origin(role, kind, pair, id, entry.get(Field.TRANSFER), cells);
    return new Trade(
        entry.row().number(),
        new Position(account, name("token", token)),
        when,
        terms,
        key,
        labels,
        origin);
  }

  private static String name(String what, String text) {
    if (text.isEmpty() || Cells.hasAny(text, Character::isISOControl)) {
      throw BadRow.of(what, text, text.isEmpty() ? "is empty" : "has a control character");
    }
    return within(LONGEST_NAME, what, text);
  }

  private static String within(int longest, String what, String text) {
    if (text.codePointCount(0, text.length()) > longest) {
      throw BadRow.of(what, text, "is longer than " + longest + " characters");
    }
    return text;
  }
}
