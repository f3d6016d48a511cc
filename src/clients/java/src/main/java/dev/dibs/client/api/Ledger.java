// Generated from the OpenAPI document by `src/openapi/generate`. Do not edit.
package dev.dibs.client.api;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the ledger's functions. Every amount is exact. */
@SuppressWarnings("InvalidParam")
public final class Ledger {
  private Ledger() {}

  /** A value that is newer than this library reads as {@code UNKNOWN}. */
  public enum Side {
    BUY,
    SELL,
    WITHDRAWAL,
    SPLIT,
    TRANSFER_OUT,
    TRANSFER_IN,
    UNKNOWN
  }

  /** A value that is newer than this library reads as {@code UNKNOWN}. */
  public enum TransactionOrder {
    OLDEST,
    NEWEST,
    UNKNOWN
  }

  /** A value that is newer than this library reads as {@code UNKNOWN}. */
  public enum MismatchKind {
    MISSING,
    UNEXPECTED,
    DIFFERENT,
    UNKNOWN
  }

  /** What {@code Post}, {@code Correct} share. */
  public abstract static class Prices<R extends Prices<R>> extends Request<R> {
    Prices() {}

    /**
     * The price of one token, 0 or more. A buy or sale needs this or {@code total}; a withdrawal or
     * split takes no price or fee. A decimal with up to 24 digits on each side of the point.
     */
    public R unitPrice(@Nullable BigDecimal unitPrice) {
      return with("unitPrice", unitPrice);
    }

    /**
     * The price in a second currency. A position's first transaction decides whether it has one. A
     * decimal with up to 24 digits on each side of the point.
     */
    public R localUnitPrice(@Nullable BigDecimal localUnitPrice) {
      return with("localUnitPrice", localUnitPrice);
    }

    /**
     * In place of {@code unitPrice}: what the whole quantity cost or fetched, before the fee. It is
     * used exactly. A decimal with up to 24 digits on each side of the point.
     */
    public R total(@Nullable BigDecimal total) {
      return with("total", total);
    }

    /**
     * In place of {@code localUnitPrice}. A decimal with up to 24 digits on each side of the point.
     */
    public R localTotal(@Nullable BigDecimal localTotal) {
      return with("localTotal", localTotal);
    }

    /**
     * Adds to a buy's cost, and comes off a sale's gain. By default 0. A decimal with up to 24
     * digits on each side of the point.
     */
    public R fee(@Nullable BigDecimal fee) {
      return with("fee", fee);
    }

    /**
     * The fee in the second currency. Above 0 it needs a local price or total. A decimal with up to
     * 24 digits on each side of the point.
     */
    public R localFee(@Nullable BigDecimal localFee) {
      return with("localFee", localFee);
    }
  }

  /** The request of {@code correct-transaction}. */
  public static final class Correct extends Prices<Correct> {
    /**
     * Starts with these fields.
     *
     * @param id The transaction's id.
     * @param reason Why, in up to 1,000 characters.
     */
    public Correct(String id, String reason) {
      with("id", id);
      with("reason", reason);
    }

    /** True makes the transaction count for nothing. False restores it. */
    public Correct voided(boolean voided) {
      return with("void", voided);
    }

    /** The kind of transaction. */
    public Correct side(@Nullable Side side) {
      return with("side", side);
    }

    /**
     * How many tokens. For a split, the change in the amount, and for a transfer what was sent. A
     * decimal with up to 24 digits on each side of the point.
     */
    public Correct quantity(@Nullable BigDecimal quantity) {
      return with("quantity", quantity);
    }

    /**
     * Renames the whole position's currency, and converts nothing. Where transfers link positions,
     * correct a transfer, which renames it for them all.
     */
    public Correct currency(@Nullable String currency) {
      return with("currency", currency);
    }

    /** The same for the local values. */
    public Correct localCurrency(@Nullable String localCurrency) {
      return with("localCurrency", localCurrency);
    }

    /** For a split, in place of {@code quantity}: the new tokens, a colon and the old. */
    public Correct ratio(@Nullable String ratio) {
      return with("ratio", ratio);
    }

    /** A new note. An empty one removes it. */
    public Correct memo(@Nullable String memo) {
      return with("memo", memo);
    }

    /**
     * For a transfer, what arrived. If that was as much as was sent, it follows a new {@code
     * quantity}. A decimal with up to 24 digits on each side of the point.
     */
    public Correct received(@Nullable BigDecimal received) {
      return with("received", received);
    }
  }

  /** The request of {@code get-balance}. */
  public static final class GetBalance extends Request<GetBalance> {
    /**
     * Starts with these fields.
     *
     * @param token The token's name.
     */
    public GetBalance(String token) {
      with("token", token);
    }

    /** The account's name. By default {@code default}. */
    public GetBalance account(@Nullable String account) {
      return with("account", account);
    }

    /** The day at whose end to read. By default, the latest. */
    public GetBalance date(@Nullable LocalDate date) {
      return with("date", date);
    }
  }

  /** The request of {@code list-accounts}. */
  public static final class ListAccounts extends Request<ListAccounts> {
    public ListAccounts() {}

    /** The most items in the page, up to 1,000. By default 100. */
    public ListAccounts limit(int limit) {
      return with("limit", limit);
    }

    /** The {@code cursor} of the page before. Leave it out for the first page. */
    public ListAccounts cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }

    /** Only accounts whose names start with this. */
    public ListAccounts prefix(@Nullable String prefix) {
      return with("prefix", prefix);
    }
  }

  /** The request of {@code list-balances}. */
  public static final class ListBalances extends Request<ListBalances> {
    public ListBalances() {}

    /** The account's name. By default {@code default}. */
    public ListBalances account(@Nullable String account) {
      return with("account", account);
    }

    /** The day at whose end to read. By default, the latest. */
    public ListBalances date(@Nullable LocalDate date) {
      return with("date", date);
    }

    /** The most items in the page, up to 1,000. By default 100. */
    public ListBalances limit(int limit) {
      return with("limit", limit);
    }

    /** The {@code cursor} of the page before. Leave it out for the first page. */
    public ListBalances cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** The request of {@code list-gains}. */
  public static final class ListGains extends Request<ListGains> {
    public ListGains() {}

    /** The account's name. By default {@code default}. */
    public ListGains account(@Nullable String account) {
      return with("account", account);
    }

    /** The first day, inclusive. */
    public ListGains from(@Nullable LocalDate from) {
      return with("from", from);
    }

    /** The last day, inclusive. */
    public ListGains to(@Nullable LocalDate to) {
      return with("to", to);
    }

    /** The most items in the page, up to 1,000. By default 100. */
    public ListGains limit(int limit) {
      return with("limit", limit);
    }

    /** The {@code cursor} of the page before. Leave it out for the first page. */
    public ListGains cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** The request of {@code list-snapshots}. */
  public static final class ListSnapshots extends Request<ListSnapshots> {
    /**
     * Starts with these fields.
     *
     * @param token The token's name.
     */
    public ListSnapshots(String token) {
      with("token", token);
    }

    /** The account's name. By default {@code default}. */
    public ListSnapshots account(@Nullable String account) {
      return with("account", account);
    }

    /** The first day, inclusive. */
    public ListSnapshots from(@Nullable LocalDate from) {
      return with("from", from);
    }

    /** The last day, inclusive. */
    public ListSnapshots to(@Nullable LocalDate to) {
      return with("to", to);
    }

    /** The most items in the page, up to 1,000. By default 100. */
    public ListSnapshots limit(int limit) {
      return with("limit", limit);
    }

    /** The {@code cursor} of the page before. Leave it out for the first page. */
    public ListSnapshots cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** The request of {@code list-transactions}. */
  public static final class ListTransactions extends Request<ListTransactions> {
    public ListTransactions() {}

    /** The account's name. By default {@code default}. */
    public ListTransactions account(@Nullable String account) {
      return with("account", account);
    }

    /** Only this token's transactions. */
    public ListTransactions token(@Nullable String token) {
      return with("token", token);
    }

    /** The most items in the page, up to 1,000. By default 100. */
    public ListTransactions limit(int limit) {
      return with("limit", limit);
    }

    /** The {@code cursor} of the page before. Leave it out for the first page. */
    public ListTransactions cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }

    /** The first day, inclusive. */
    public ListTransactions from(@Nullable LocalDate from) {
      return with("from", from);
    }

    /** The last day, inclusive. */
    public ListTransactions to(@Nullable LocalDate to) {
      return with("to", to);
    }

    /** Which come first. By default {@code oldest}. */
    public ListTransactions order(@Nullable TransactionOrder order) {
      return with("order", order);
    }
  }

  /** The request of {@code post-transaction}. */
  public static final class Post extends Prices<Post> {
    /**
     * Starts with these fields.
     *
     * @param token The token's name.
     * @param side The kind of transaction. The sides of a transfer come only from {@code
     *     post-transfer}.
     */
    public Post(String token, Side side) {
      with("token", token);
      with("side", side);
    }

    /**
     * Starts with these fields.
     *
     * @param token The token's name.
     * @param side The kind of transaction. The sides of a transfer come only from {@code
     *     post-transfer}.
     * @param quantity How many tokens, above 0. A split takes {@code ratio} in its place, or else
     *     the change in the amount, of either sign. A decimal with up to 24 digits on each side of
     *     the point.
     */
    public Post(String token, Side side, BigDecimal quantity) {
      with("token", token);
      with("side", side);
      with("quantity", quantity);
    }

    /** The account's name. By default {@code default}. */
    public Post account(@Nullable String account) {
      return with("account", account);
    }

    /**
     * How many tokens, above 0. A split takes {@code ratio} in its place, or else the change in the
     * amount, of either sign. A decimal with up to 24 digits on each side of the point.
     */
    public Post quantity(@Nullable BigDecimal quantity) {
      return with("quantity", quantity);
    }

    /** By default, the later of today in UTC and the position's latest date. */
    public Post date(@Nullable LocalDate date) {
      return with("date", date);
    }

    /** A position holds one transaction for each key, for ever, so a repeat counts once. */
    public Post key(@Nullable String key) {
      return with("key", key);
    }

    /** Jobs that exist only if this post is created. Needs the scope {@code enqueue}. */
    public Post enqueue(@Nullable List<Enqueue> enqueue) {
      return with("enqueue", enqueue);
    }

    /**
     * Lets the date lie before the position's latest. Needs {@code reason}, and the scope {@code
     * admin}.
     */
    public Post backdate(boolean backdate) {
      return with("backdate", backdate);
    }

    /** Why it is backdated, in up to 1,000 characters. */
    public Post reason(@Nullable String reason) {
      return with("reason", reason);
    }

    /**
     * The currency of the price and fee, in any letter case. The first post that gives one fixes
     * the position's.
     */
    public Post currency(@Nullable String currency) {
      return with("currency", currency);
    }

    /** The same for the local values. */
    public Post localCurrency(@Nullable String localCurrency) {
      return with("localCurrency", localCurrency);
    }

    /**
     * For a split: the new tokens, a colon and the old. It applies to whatever was held then, so it
     * follows later changes to the history.
     */
    public Post ratio(@Nullable String ratio) {
      return with("ratio", ratio);
    }

    /** A note of up to 1,000 characters. */
    public Post memo(@Nullable String memo) {
      return with("memo", memo);
    }
  }

  /** The request of {@code post-transfer}. */
  public static final class Transfer extends Request<Transfer> {
    /**
     * Starts with these fields.
     *
     * @param from The position that sends.
     * @param to The position that receives. It must have the same currencies, and local values only
     *     if the sender does.
     * @param quantity How many tokens leave, above 0. A decimal with up to 24 digits on each side
     *     of the point.
     */
    public Transfer(TransferEnd from, TransferEnd to, BigDecimal quantity) {
      with("from", from);
      with("to", to);
      with("quantity", quantity);
    }

    /**
     * How many arrive, after a network fee or in a merger. By default {@code quantity}. The whole
     * cost arrives in any case. A decimal with up to 24 digits on each side of the point.
     */
    public Transfer received(@Nullable BigDecimal received) {
      return with("received", received);
    }

    /** By default, the latest of today in UTC and the two positions' latest dates. */
    public Transfer date(@Nullable LocalDate date) {
      return with("date", date);
    }

    /** Both positions hold it for ever, so a repeat counts once. */
    public Transfer key(@Nullable String key) {
      return with("key", key);
    }

    /** A note of up to 1,000 characters, kept with both sides. */
    public Transfer memo(@Nullable String memo) {
      return with("memo", memo);
    }

    /**
     * Lets the date lie before either position's latest. Needs {@code reason}, and the scope {@code
     * admin}.
     */
    public Transfer backdate(boolean backdate) {
      return with("backdate", backdate);
    }

    /** Why it is backdated, in up to 1,000 characters. */
    public Transfer reason(@Nullable String reason) {
      return with("reason", reason);
    }
  }

  /** The position that sends. */
  public static final class TransferEnd extends Request<TransferEnd> {
    /**
     * Starts with these fields.
     *
     * @param token The token's name.
     */
    public TransferEnd(String token) {
      with("token", token);
    }

    /** The account's name. By default {@code default}. */
    public TransferEnd account(@Nullable String account) {
      return with("account", account);
    }
  }

  /** The request of {@code verify-ledger}. */
  public static final class VerifyLedger extends Request<VerifyLedger> {
    public VerifyLedger() {}

    /** Only this account. By default, every account. */
    public VerifyLedger account(@Nullable String account) {
      return with("account", account);
    }

    /** Only this token. */
    public VerifyLedger token(@Nullable String token) {
      return with("token", token);
    }

    /** The {@code cursor} of the call before. */
    public VerifyLedger cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /**
   * The reply of {@code correct-transaction}.
   *
   * @param balance The position's latest balance.
   */
  public record Corrected(Balance balance) {}

  /**
   * The reply of {@code get-balance}.
   *
   * @param account The account's name.
   * @param token The token's name.
   * @param date The last day with transactions. Before the first, the day asked for, or null.
   * @param amount The tokens held, exactly.
   * @param meanPrice The mean purchase price, fees included, to 18 places.
   * @param cost What the tokens held cost, to 18 places.
   * @param realizedGain The total gain from sales so far, to 18 places.
   * @param localMeanPrice The mean in the second currency. Null if the position has none.
   * @param localCost The cost in the second currency. Null if the position has none.
   * @param localRealizedGain The gain in the second currency. Null if the position has none.
   * @param currency The position's currency in capitals, once a post has given it.
   * @param localCurrency The same for the local values.
   */
  public record Balance(
      String account,
      String token,
      @Nullable LocalDate date,
      BigDecimal amount,
      BigDecimal meanPrice,
      BigDecimal cost,
      BigDecimal realizedGain,
      @Nullable BigDecimal localMeanPrice,
      @Nullable BigDecimal localCost,
      @Nullable BigDecimal localRealizedGain,
      @Nullable String currency,
      @Nullable String localCurrency) {}

  /**
   * The accounts.
   *
   * @param account The account's name.
   * @param tokens The number of tokens that it has posted.
   */
  public record Account(String account, long tokens) {}

  /**
   * One for each token with a sale in the period, by token.
   *
   * @param token The token's name.
   * @param quantity The tokens sold.
   * @param proceeds What they fetched, net of fees.
   * @param cost The cost that the sales released.
   * @param gain The proceeds less the cost.
   * @param localProceeds The proceeds in the second currency. Null if the position has none.
   * @param localCost The cost in the second currency. Null if the position has none.
   * @param localGain The gain in the second currency. Null if the position has none.
   * @param currency The position's currency in capitals, once a post has given it.
   * @param localCurrency The same for the local values.
   */
  public record Gain(
      String token,
      BigDecimal quantity,
      BigDecimal proceeds,
      BigDecimal cost,
      BigDecimal gain,
      @Nullable BigDecimal localProceeds,
      @Nullable BigDecimal localCost,
      @Nullable BigDecimal localGain,
      @Nullable String currency,
      @Nullable String localCurrency) {}

  /**
   * The transactions.
   *
   * @param id The transaction's id.
   * @param account The account's name.
   * @param token The token's name.
   * @param side The kind of transaction.
   * @param quantity How many tokens. For a split, the change in the amount.
   * @param unitPrice The price of one token.
   * @param localUnitPrice The price in the second currency, if the position has one.
   * @param fee The fee.
   * @param localFee The fee in the second currency, if the position has one.
   * @param date The day on which it counts.
   * @param key Its key, or null.
   * @param postedAt When it was posted.
   * @param voided Whether it counts for nothing.
   * @param correctionCount How often it has been corrected.
   * @param corrections The latest 100 corrections, oldest first, each with the values from then on.
   * @param original Its first values, if it has been corrected.
   * @param total What the whole quantity cost or fetched before the fee, where that counts in place
   *     of {@code unitPrice}.
   * @param localTotal The same in the second currency, in place of {@code localUnitPrice}.
   * @param reason Why it was posted with {@code backdate}.
   * @param currency The position's currency, once a post has given it.
   * @param localCurrency The same for the local values.
   * @param ratio For a split that was given so: the new tokens, a colon and the old.
   * @param memo Its note, if it has one.
   * @param cost For a side of a transfer, the cost that moved, to 18 places.
   * @param localCost The same in the second currency.
   * @param counterpart For a side of a transfer, the other side.
   */
  public record Transaction(
      String id,
      String account,
      String token,
      Side side,
      BigDecimal quantity,
      BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      BigDecimal fee,
      @Nullable BigDecimal localFee,
      LocalDate date,
      @Nullable String key,
      Instant postedAt,
      boolean voided,
      int correctionCount,
      List<Correction> corrections,
      @Nullable Original original,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal,
      @Nullable String reason,
      @Nullable String currency,
      @Nullable String localCurrency,
      @Nullable String ratio,
      @Nullable String memo,
      @Nullable BigDecimal cost,
      @Nullable BigDecimal localCost,
      @Nullable Counterpart counterpart) {}

  /**
   * The latest 100 corrections, oldest first, each with the values from then on.
   *
   * @param reason Why it was made.
   * @param correctedAt When it was made.
   * @param voided Whether the transaction counted for nothing from then on.
   * @param side The kind of transaction.
   * @param quantity How many tokens. For a split, the change in the amount.
   * @param unitPrice The price of one token.
   * @param localUnitPrice The price in the second currency, if the position has one.
   * @param fee The fee.
   * @param localFee The fee in the second currency, if the position has one.
   * @param total What the whole quantity cost or fetched before the fee, where that counts in place
   *     of {@code unitPrice}.
   * @param localTotal The same in the second currency, in place of {@code localUnitPrice}.
   * @param currency The position's currency, if this version gave it.
   * @param localCurrency The second currency, if this version gave it.
   * @param ratio For a split that was given so: the new tokens, a colon and the old.
   * @param memo Its note, if it has one.
   */
  public record Correction(
      String reason,
      Instant correctedAt,
      boolean voided,
      Side side,
      BigDecimal quantity,
      BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      BigDecimal fee,
      @Nullable BigDecimal localFee,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal,
      @Nullable String currency,
      @Nullable String localCurrency,
      @Nullable String ratio,
      @Nullable String memo) {}

  /**
   * Its first values, if it has been corrected.
   *
   * @param side The kind of transaction.
   * @param quantity How many tokens. For a split, the change in the amount.
   * @param unitPrice The price of one token.
   * @param localUnitPrice The price in the second currency, if the position has one.
   * @param fee The fee.
   * @param localFee The fee in the second currency, if the position has one.
   * @param total What the whole quantity cost or fetched before the fee, where that counts in place
   *     of {@code unitPrice}.
   * @param localTotal The same in the second currency, in place of {@code localUnitPrice}.
   * @param currency The position's currency, if this version gave it.
   * @param localCurrency The second currency, if this version gave it.
   * @param ratio For a split that was given so: the new tokens, a colon and the old.
   * @param memo Its note, if it has one.
   */
  public record Original(
      Side side,
      BigDecimal quantity,
      BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      BigDecimal fee,
      @Nullable BigDecimal localFee,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal,
      @Nullable String currency,
      @Nullable String localCurrency,
      @Nullable String ratio,
      @Nullable String memo) {}

  /**
   * For a side of a transfer, the other side.
   *
   * @param id Its id. The side that sends has the lower one.
   * @param account The account's name.
   * @param token The token's name.
   * @param quantity The tokens that it sent or received.
   */
  public record Counterpart(String id, String account, String token, BigDecimal quantity) {}

  /**
   * The reply of {@code post-transaction}.
   *
   * @param id The transaction's id.
   * @param created False if a transaction already had the key.
   * @param voided Whether that transaction has since been voided.
   * @param balance The position's balance after the post. A repeat has the latest.
   * @param enqueued The ids of the jobs that this post added.
   */
  public record Posted(
      String id, boolean created, boolean voided, Balance balance, List<String> enqueued) {}

  /**
   * The reply of {@code post-transaction-batch}.
   *
   * @param transactions A reply for each, with the balance after it.
   */
  public record PostedBatch(List<Posted> transactions) {}

  /**
   * The reply of {@code post-transfer}.
   *
   * @param id The id of the transfer, which is that of its {@code transfer_out}.
   * @param created False if a transfer already had the key.
   * @param voided Whether that transfer has since been voided.
   * @param cost The cost that moved, to 18 places.
   * @param localCost The same in the second currency. Null if the positions have none.
   * @param from The sender's latest balance.
   * @param to The receiver's latest balance.
   */
  public record Transferred(
      String id,
      boolean created,
      boolean voided,
      BigDecimal cost,
      @Nullable BigDecimal localCost,
      Balance from,
      Balance to) {}

  /**
   * The reply of {@code verify-ledger}.
   *
   * @param checked The snapshots compared in this call.
   * @param mismatches The snapshots that disagree with the journal.
   * @param cursor Opaque. Send it to go on. Null at the end.
   */
  public record Verified(int checked, List<Mismatch> mismatches, @Nullable String cursor) {}

  /**
   * The snapshots that disagree with the journal.
   *
   * @param account The account's name.
   * @param token The token's name.
   * @param date The snapshot's day.
   * @param kind Whether the snapshot is absent, should not exist, or has other values.
   * @param fields For {@code different}, the values that differ.
   * @param checkpoint Set if the fault is in the stored checkpoint after the transaction at this
   *     place.
   * @param transaction Set if the fault is in what is stored for this split or side of a transfer.
   */
  public record Mismatch(
      String account,
      String token,
      LocalDate date,
      MismatchKind kind,
      List<Difference> fields,
      @Nullable Long checkpoint,
      @Nullable String transaction) {}

  /**
   * For {@code different}, the values that differ.
   *
   * @param field The value's name.
   * @param stored What the snapshot has, unrounded.
   * @param expected What the journal gives, unrounded.
   */
  public record Difference(String field, @Nullable String stored, @Nullable String expected) {}
}
