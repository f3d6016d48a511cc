package dev.dibs.ledger.read;

import dev.dibs.api.Ids;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Page;
import dev.dibs.db.Reads;
import dev.dibs.ledger.Days;
import dev.dibs.ledger.Position;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** list-transactions. */
@Singleton
public class ListTransactionsFunction {
  /** An account's transactions, or those of one of its tokens. */
  public record ListTransactionsRequest(
      @Nullable String account,
      @Nullable String token,
      @Nullable Integer limit,
      @Nullable String cursor) {
    public ListTransactionsRequest {
      Position.checkNames(account, token);
    }
  }

  /** A page of transactions, by date and then in the order posted. */
  public record Transactions(List<Transaction> transactions, @Nullable String cursor) {}

  private final Reads reads;
  private final PositionStore positions;
  private final TransactionStore journal;

  ListTransactionsFunction(Reads reads, PositionStore positions, TransactionStore journal) {
    this.reads = reads;
    this.positions = positions;
    this.journal = journal;
  }

  @Funq("list-transactions")
  @Requires(Scope.READ)
  public Uni<Transactions> listTransactions(ListTransactionsRequest request) {
    Page page = Page.of(request.limit(), request.cursor());
    String token = request.token();
    return token == null
        ? ofAccount(Position.accountOrDefault(request.account()), page)
        : ofPosition(Position.of(request.account(), token), page);
  }

  private Uni<Transactions> ofPosition(Position position, Page page) {
    long afterPlace = page.afterId(0);
    return reads.run(
        () ->
            journal
                .ofPosition(position, afterPlace, page.limit() + 1)
                .chain(rows -> positions.unlessMisspelt(position, rows))
                .chain(rows -> reply(page, rows, row -> row.place)));
  }

  private Uni<Transactions> ofAccount(String account, Page page) {
    String after = Objects.requireNonNullElse(page.after(), Days.FIRST + " 0");
    String[] dateAndId = after.split(" ", 2);
    if (dateAndId.length != 2) {
      throw Page.badCursor();
    }
    LocalDate afterDate = Days.fromCursor(dateAndId[0]);
    long afterId = Ids.numberOrZero(dateAndId[1]);
    return reads.run(
        () ->
            journal
                .ofAccount(account, afterDate, afterId, page.limit() + 1)
                .chain(rows -> reply(page, rows, row -> row.date + " " + row.id)));
  }

  private Uni<Transactions> reply(
      Page asked, List<TransactionRow> rows, Function<TransactionRow, Object> sortKey) {
    Page page = new Page(countThatFits(asked.items(rows)), asked.after());
    return journal
        .withCorrections(page.items(rows))
        .map(listed -> new Transactions(listed, page.cursorAfter(rows, sortKey)));
  }

  private static int countThatFits(List<TransactionRow> rows) {
    long bytes = 0;
    for (int count = 0; count < rows.size(); count++) {
      bytes += rows.get(count).replyBytesAtMost();
      if (bytes > Page.REPLY_BUDGET_BYTES) {
        return count;
      }
    }
    return rows.size();
  }
}
