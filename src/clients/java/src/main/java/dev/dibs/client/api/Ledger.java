package dev.dibs.client.api;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions for the ledger. Every amount is exact. */
public final class Ledger {
  private Ledger() {}

  /** What a transaction does to its position. */
  public enum Side {
    BUY,
    SELL,
    WITHDRAWAL,
    SPLIT,
    UNKNOWN
  }

  /** Which transaction a list starts with. */
  public enum TransactionOrder {
    OLDEST,
    NEWEST,
    UNKNOWN
  }

  /** How a snapshot differs from the journal. */
  public enum MismatchKind {
    MISSING,
    UNEXPECTED,
    DIFFERENT,
    UNKNOWN
  }

  /** What a transaction cost or fetched: a unit price or a total, and a fee. */
  public abstract static class Prices<R extends Prices<R>> extends Request<R> {
    Prices() {}

    public R unitPrice(BigDecimal unitPrice) {
      return with("unitPrice", unitPrice);
    }

    public R localUnitPrice(BigDecimal localUnitPrice) {
      return with("localUnitPrice", localUnitPrice);
    }

    public R total(BigDecimal total) {
      return with("total", total);
    }

    public R localTotal(BigDecimal localTotal) {
      return with("localTotal", localTotal);
    }

    public R fee(BigDecimal fee) {
      return with("fee", fee);
    }

    public R localFee(BigDecimal localFee) {
      return with("localFee", localFee);
    }
  }

  /** A transaction. Only one with a key is repeated when a reply is lost. */
  public static final class Post extends Prices<Post> {
    public Post(String token, Side side, BigDecimal quantity) {
      with("token", token);
      with("side", side);
      with("quantity", quantity);
    }

    public Post account(String account) {
      return with("account", account);
    }

    public Post date(LocalDate date) {
      return with("date", date);
    }

    public Post key(String key) {
      return with("key", key);
    }

    public Post backdate(boolean backdate) {
      return with("backdate", backdate);
    }

    public Post reason(String reason) {
      return with("reason", reason);
    }

    public Post enqueue(List<Enqueue> enqueue) {
      return with("enqueue", enqueue);
    }
  }

  /** Changes or voids a transaction. */
  public static final class Correct extends Prices<Correct> {
    public Correct(String id, String reason) {
      with("id", id);
      with("reason", reason);
    }

    public Correct voided(boolean voided) {
      return with("void", voided);
    }

    public Correct side(Side side) {
      return with("side", side);
    }

    public Correct quantity(BigDecimal quantity) {
      return with("quantity", quantity);
    }
  }

  /** Names a token's balance. */
  public static final class GetBalance extends Request<GetBalance> {
    public GetBalance(String token) {
      with("token", token);
    }

    public GetBalance account(String account) {
      return with("account", account);
    }

    public GetBalance date(LocalDate date) {
      return with("date", date);
    }
  }

  /** Which balances to list. */
  public static final class ListBalances extends Request<ListBalances> {
    public ListBalances account(String account) {
      return with("account", account);
    }

    public ListBalances date(LocalDate date) {
      return with("date", date);
    }

    public ListBalances limit(int limit) {
      return with("limit", limit);
    }

    public ListBalances cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which of a token's daily balances to list. */
  public static final class ListSnapshots extends Request<ListSnapshots> {
    public ListSnapshots(String token) {
      with("token", token);
    }

    public ListSnapshots account(String account) {
      return with("account", account);
    }

    public ListSnapshots from(LocalDate from) {
      return with("from", from);
    }

    public ListSnapshots to(LocalDate to) {
      return with("to", to);
    }

    public ListSnapshots limit(int limit) {
      return with("limit", limit);
    }

    public ListSnapshots cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which transactions to list. */
  public static final class ListTransactions extends Request<ListTransactions> {
    public ListTransactions account(String account) {
      return with("account", account);
    }

    public ListTransactions token(String token) {
      return with("token", token);
    }

    public ListTransactions from(LocalDate from) {
      return with("from", from);
    }

    public ListTransactions to(LocalDate to) {
      return with("to", to);
    }

    public ListTransactions order(TransactionOrder order) {
      return with("order", order);
    }

    public ListTransactions limit(int limit) {
      return with("limit", limit);
    }

    public ListTransactions cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which sales to sum. Both dates are included. */
  public static final class ListGains extends Request<ListGains> {
    public ListGains account(String account) {
      return with("account", account);
    }

    public ListGains from(LocalDate from) {
      return with("from", from);
    }

    public ListGains to(LocalDate to) {
      return with("to", to);
    }

    public ListGains limit(int limit) {
      return with("limit", limit);
    }

    public ListGains cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which accounts to list. */
  public static final class ListAccounts extends Request<ListAccounts> {
    public ListAccounts prefix(String prefix) {
      return with("prefix", prefix);
    }

    public ListAccounts limit(int limit) {
      return with("limit", limit);
    }

    public ListAccounts cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which snapshots to check against the journal. */
  public static final class VerifyLedger extends Request<VerifyLedger> {
    public VerifyLedger account(String account) {
      return with("account", account);
    }

    public VerifyLedger token(String token) {
      return with("token", token);
    }

    public VerifyLedger cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** The transaction that was posted, or that already had the key. */
  public record Posted(
      String id, boolean created, boolean voided, Balance balance, List<String> enqueued) {}

  /** In request order. */
  public record PostedBatch(List<Posted> transactions) {}

  /** The latest balance. */
  public record Corrected(Balance balance) {}

  /** A position at the end of a day. */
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
      @Nullable BigDecimal localRealizedGain) {}

  /** A transaction as corrected. */
  public record Transaction(
      String id,
      String account,
      String token,
      Side side,
      BigDecimal quantity,
      BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal,
      BigDecimal fee,
      @Nullable BigDecimal localFee,
      LocalDate date,
      @Nullable String key,
      @Nullable String reason,
      Instant postedAt,
      boolean voided,
      int correctionCount,
      List<Correction> corrections,
      @Nullable Original original) {}

  /** A transaction after one correction. */
  public record Correction(
      String reason,
      Instant correctedAt,
      boolean voided,
      Side side,
      BigDecimal quantity,
      BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal,
      BigDecimal fee,
      @Nullable BigDecimal localFee) {}

  /** A transaction as it was posted. */
  public record Original(
      Side side,
      BigDecimal quantity,
      BigDecimal unitPrice,
      @Nullable BigDecimal localUnitPrice,
      @Nullable BigDecimal total,
      @Nullable BigDecimal localTotal,
      BigDecimal fee,
      @Nullable BigDecimal localFee) {}

  /** What a token's sales fetched, net of fees, and what they had cost. */
  public record Gain(
      String token,
      BigDecimal quantity,
      BigDecimal proceeds,
      BigDecimal cost,
      BigDecimal gain,
      @Nullable BigDecimal localProceeds,
      @Nullable BigDecimal localCost,
      @Nullable BigDecimal localGain) {}

  /** An account, and how many tokens it has had. */
  public record Account(String account, long tokens) {}

  /** There is more to check while there is a cursor. */
  public record Verified(int checked, List<Mismatch> mismatches, @Nullable String cursor) {}

  /** A snapshot, or the checkpoint at that place, that the journal does not bear out. */
  public record Mismatch(
      String account,
      String token,
      LocalDate date,
      MismatchKind kind,
      List<Difference> fields,
      @Nullable Long checkpoint) {}

  /** One field of a mismatch. */
  public record Difference(String field, @Nullable String stored, @Nullable String expected) {}
}
