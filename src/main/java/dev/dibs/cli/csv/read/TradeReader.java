package dev.dibs.cli.csv.read;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.kind.Entry;
import dev.dibs.cli.csv.kind.Entry.Flow;
import dev.dibs.cli.csv.kind.Money;
import dev.dibs.cli.csv.kind.RowKinds;
import dev.dibs.cli.csv.kind.RowKinds.Kind;
import dev.dibs.cli.csv.plan.Trade;
import dev.dibs.cli.csv.plan.Trade.Origin;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Price;
import dev.dibs.cli.csv.plan.Trade.Role;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.plan.Trade.When;
import dev.dibs.cli.csv.read.Pricing.Priced;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.Currencies;
import dev.dibs.cli.csv.sheet.Field;
import dev.dibs.cli.csv.sheet.Header;
import dev.dibs.cli.csv.sheet.ImportOptions;
import dev.dibs.cli.csv.sheet.ImportOptions.WithdrawalFee;
import dev.dibs.cli.csv.sheet.Row;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes trades of a row, or says what is wrong with it. It applies the ledger's own limits. */
final class TradeReader {
  private static final int LONGEST_NAME = 200;
  private static final Pattern COUNT_UNIT = Pattern.compile("(?i)|shares?|units?|pcs\\.?|stk\\.?");
  private static final Pattern DESCRIBES_A_TRADE = Pattern.compile("\\d +@ +\\D?\\d");
  private static final Set<String> OLD_SHARES = Set.of("close", "out", "old", "removal", "redeem");

  /** What a row posts: its terms, unless it is only a fee in the token, and any such fee. */
  private record Posts(@Nullable Terms terms, Role role, BigDecimal inKind) {}

  private final ImportOptions options;
  private final Conventions conventions;
  private final Money money;
  private final Charges charges;
  private final Pricing pricing;
  private final Findings findings;
  private final boolean exported;
  private final Map<Position, String> currencyOfPosition = new HashMap<>();

  TradeReader(
      Header header,
      ImportOptions options,
      Conventions conventions,
      Money money,
      Findings findings) {
    this.options = options;
    this.conventions = conventions;
    this.money = money;
    this.findings = findings;
    this.charges = new Charges(header, options, conventions, money);
    this.pricing = new Pricing(options, conventions, charges, findings);
    this.exported = header.isExport();
  }

  /** A row whose kind was {@code chosen} with --side may be half of a trade. */
  List<Trade> read(Entry entry, Kind kind, boolean chosen, When when) {
    Row row = entry.row();
    if (!entry.fault().isEmpty()) {
      throw new BadRow(entry.fault());
    }
    String key = row.get(Field.KEY).isEmpty() ? "" : name("key", row.get(Field.KEY));
    Position position = positionOf(entry, !key.isEmpty());
    Posts posts =
        switch (kind) {
          case WITHDRAWAL -> withdrawal(entry);
          case SPLIT -> split(entry);
          case TAX -> new Posts(Terms.moving(Side.CHARGE, ""), Role.TAX, BigDecimal.ZERO);
          case CHARGE -> charge(entry, position);
          default -> trade(entry, kind, chosen, position);
        };
    String pair = entry.quote().isEmpty() ? "" : row.get(Field.TOKEN);
    Origin origin = Origin.of(posts.role(), entry.word(), pair, reasonOf(row));
    List<Trade> trades = new ArrayList<>(2);
    if (posts.terms() != null) {
      trades.add(new Trade(row.number(), position, when, posts.terms(), key, origin));
    }
    if (posts.inKind().signum() != 0) {
      findings.note("Fees in the token itself were posted as withdrawals.");
      Terms fee = Terms.moving(Side.WITHDRAWAL, Amount.plain("fee", posts.inKind()));
      String feeKey = key.isEmpty() ? "" : name("key", key + "-fee");
      trades.add(new Trade(row.number(), position, when, fee, feeKey, origin.as(Role.TOKEN_FEE)));
    }
    return trades;
  }

  private Position positionOf(Entry entry, boolean exact) {
    String account = Cells.firstOf(entry.row().get(Field.ACCOUNT), "default");
    account = exact ? account : Cells.composed(account);
    String token = entry.token();
    if (token.isEmpty()) {
      throw new BadRow(
          "the token is empty. If another column has it, use --column token=HEADER. If the row moves only money, add --skip-rows "
              + entry.row().number());
    } else if (!exported && token.contains("@") && DESCRIBES_A_TRADE.matcher(token).find()) {
      throw new BadRow(
          "the token %s describes one trade, so each row would be a token of its own. If all rows are of one token, use --token NAME in place of the column"
              .formatted(quote(token)));
    }
    return new Position(
        name("account", Objects.requireNonNullElse(options.account, account)),
        name("token", options.upperCase ? token.toUpperCase(Locale.ROOT) : token));
  }

  private static String name(String what, String text) {
    if (text.isEmpty()) {
      throw new BadRow("the " + what + " is empty");
    } else if (text.codePointCount(0, text.length()) > LONGEST_NAME) {
      throw new BadRow("the " + what + " " + quote(text) + " is longer than 200 characters");
    }
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i))) {
        throw new BadRow("the " + what + " " + quote(text) + " has a control character");
      }
    }
    return text;
  }

  private static String reasonOf(Row row) {
    String reason = row.get(Field.REASON);
    if (reason.codePointCount(0, reason.length()) > ImportOptions.LONGEST_REASON) {
      throw new BadRow("the reason is longer than 1,000 characters");
    }
    return reason.isBlank() ? "" : reason;
  }

  private Posts trade(Entry entry, Kind kind, boolean chosen, Position position) {
    Row row = entry.row();
    boolean onlyMoney = chosen && entry.quantity().isEmpty() && RowKinds.isNonZero(entry.total());
    Amount quantity = onlyMoney ? Amount.ZERO : quantityOf(entry);
    boolean buy = kind == Kind.SIGNED ? !quantity.negative() : kind != Kind.SELL;
    if (buy && quantity.negative()) {
      throw new BadRow("it is a buy, but the quantity " + quote(entry.quantity()) + " is negative");
    } else if (entry.flow() == (buy ? Flow.LEFT : Flow.CAME)
        || entry.flow() == (buy ? Flow.SOLD : Flow.BOUGHT)) {
      throw new BadRow("it is a " + (buy ? "buy" : "sale") + ", but its legs say the opposite");
    }
    boolean onlyQuantity =
        chosen && !Cells.hasDigit(row.get(Field.UNIT_PRICE)) && !RowKinds.isNonZero(entry.total());
    Priced priced;
    if (kind == Kind.FREE || onlyQuantity) {
      priced = pricing.unpriced(entry, kind == Kind.FREE ? new Price("0", false) : Price.NONE);
    } else {
      priced = pricing.of(entry, buy, quantity.size());
    }
    checkCurrency(position, priced);
    Price local = localPrice(row);
    BigDecimal localFee = charges.localFee(row);
    if (local.isNone() && localFee.signum() != 0) {
      throw new BadRow("it has a local fee, but no local price");
    }
    Terms terms =
        new Terms(
            buy ? Side.BUY : Side.SELL,
            onlyMoney ? "" : Amount.plain("quantity", quantity.size()),
            priced.price(),
            Amount.plain("fee", priced.fee()),
            local,
            Amount.plain("local fee", localFee));
    return new Posts(terms, priced.pence() ? Role.PENCE : Role.PLAIN, priced.inKind());
  }

  private Price localPrice(Row row) {
    boolean total = row.get(Field.LOCAL_UNIT_PRICE).isEmpty();
    String what = total ? "local total" : "local price";
    String text = row.get(total ? Field.LOCAL_TOTAL : Field.LOCAL_UNIT_PRICE);
    return text.isEmpty()
        ? Price.NONE
        : new Price(Amount.plain(what, Amount.price(what, text, conventions).size()), total);
  }

  private Posts withdrawal(Entry entry) {
    Amount quantity = quantityOf(entry);
    if (entry.flow() == Flow.CAME || (!quantity.negative() && conventions.isSigned(entry.word()))) {
      throw new BadRow(
          "it is a withdrawal, but its %s %s seem to come in. Give it a side of its own, or add --skip-rows %d"
              .formatted(entry.quantity(), entry.token(), entry.row().number()));
    }
    Priced fees = pricing.unpriced(entry, Price.NONE);
    // A fee with no currency is taken to be in the token, which --withdrawal-fee confirms.
    boolean inMoney = fees.fee().signum() != 0 && !fees.currency().isEmpty();
    BigDecimal inKind = inMoney ? fees.inKind() : fees.inKind().add(fees.fee());
    if (inKind.signum() != 0 && options.withdrawalFee == null) {
      throw new BadRow(
          "it withdraws %s %s with a fee of %s. Use --withdrawal-fee extra if that many tokens left on top of the quantity, or --withdrawal-fee included if the quantity is all that left"
              .formatted(quantity.size().toPlainString(), entry.token(), inKind.toPlainString()));
    } else if (inMoney) {
      findings.note("Fees in money on withdrawals were left out, since they change no holding.");
    }
    Terms terms =
        Terms.moving(Side.WITHDRAWAL, Amount.plain("quantity", denoised(quantity.size())));
    boolean extra = options.withdrawalFee == WithdrawalFee.EXTRA;
    return new Posts(terms, Role.PLAIN, extra ? inKind : BigDecimal.ZERO);
  }

  /** A program that adds in binary writes 32.156874000000003, which is more than is held. */
  private BigDecimal denoised(BigDecimal size) {
    BigDecimal rounded = size.round(new MathContext(15)).stripTrailingZeros();
    int digits = size.stripTrailingZeros().precision();
    if (exported || digits < 16 || digits > 17 || rounded.precision() > 11) {
      return size;
    }
    findings.note(
        "Withdrawals that end in floating-point noise, as 0.30000000000000004 does, were rounded.");
    return rounded;
  }

  private Posts split(Entry entry) {
    Amount quantity = quantityOf(entry);
    List<String> words = Cells.words(entry.word());
    boolean leaves =
        quantity.negative()
            || entry.flow() == Flow.LEFT
            || !Collections.disjoint(words, OLD_SHARES);
    if (pricing.unpriced(entry, Price.NONE).fee().signum() != 0) {
      findings.note("Fees on splits were left out, since a split takes none.");
    }
    String change = Amount.plain("quantity", leaves ? quantity.size().negate() : quantity.size());
    Role role = exported ? Role.PLAIN : words.contains("reverse") ? Role.REVERSE_LEG : Role.LEG;
    return new Posts(Terms.moving(Side.SPLIT, change), role, BigDecimal.ZERO);
  }

  private Posts charge(Entry entry, Position position) {
    Priced fee = pricing.ofCharge(entry);
    checkCurrency(position, fee);
    Terms terms = Terms.moving(Side.CHARGE, "").plusFee(Amount.plain("fee", fee.fee()));
    return new Posts(fee.fee().signum() == 0 ? null : terms, Role.PLAIN, fee.inKind());
  }

  private Amount quantityOf(Entry entry) {
    Amount quantity = Amount.of("quantity", entry.quantity(), conventions);
    String unit = quantity.unit();
    if (!unit.isEmpty()
        && !COUNT_UNIT.matcher(unit).matches()
        && !unit.equalsIgnoreCase(entry.token())) {
      throw new BadRow(
          "the quantity %s is not a number of %s. If it is in another column, use --column quantity=HEADER"
              .formatted(quote(entry.quantity()), entry.token()));
    } else if (quantity.isZero()) {
      throw new BadRow("the quantity is zero");
    }
    return quantity;
  }

  private void checkCurrency(Position position, Priced priced) {
    String currency = priced.currency();
    if (currency.isEmpty()) {
      return;
    }
    String first = currencyOfPosition.computeIfAbsent(position, unused -> currency);
    if (options.ignoreCurrencies) {
      if (!Currencies.mayBeSame(first, currency)) {
        findings.note(
            "%s has amounts in both %s and %s, which were added up as they stand."
                .formatted(position.token(), quote(first), quote(currency)));
      }
    } else if (!Currencies.mayBeSame(first, currency)) {
      throw new BadRow(
          "it is in %s, but earlier rows of %s are in %s, and a position has one currency. Convert them: --ignore-currencies is only for two names of the same money"
              .formatted(quote(currency), position.token(), quote(first)));
    } else if ((money.isHeld(currency) && !currency.equalsIgnoreCase(position.token()))
        || (priced.price().total() && Money.rank(currency) > 0 && !money.isSurelyMoney(currency))) {
      throw swap(position.token(), currency);
    }
  }

  /** An exchange of money is skipped, so what paid for it must not be one of the tokens. */
  void checkExchange(Entry entry) {
    for (String currency : Pricing.currenciesOf(entry)) {
      if (money.isHeld(currency)) {
        throw swap(entry.token(), currency);
      }
    }
  }

  private static BadRow swap(String token, String currency) {
    return new BadRow(
        "it swaps %s and %s, and the file does not say what that was worth in money. If %2$s is your money, of which no position is kept, add --cash %2$s"
            .formatted(token, currency));
  }
}
