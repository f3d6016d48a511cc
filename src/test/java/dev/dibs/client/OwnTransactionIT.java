package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Ledger;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Handlers that complete their jobs in a JDBC transaction, and what becomes of it. */
@Timeout(120)
class OwnTransactionIT {
  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  private final TestQueue queue = TestQueue.create("backoff", obj("initial", "1h"));
  private final Queue<Integer> numbers = dibs.queue(queue.name(), Integer.class);
  private final Connection connection = Shared.database().connect();
  private final InTransaction transaction = dibs.in(connection);

  OwnTransactionIT() throws SQLException {
    connection.setAutoCommit(false);
  }

  @AfterEach
  void closeConnection() throws SQLException {
    connection.close();
  }

  @Test
  void onlyACommitCompletesTheJob() {
    List<String> ids = queue.fill(4);
    dibs.worker()
        .consume(
            numbers,
            job -> {
              if (job.payload() == 3) {
                job.step("write", () -> transaction.complete(job, "in a step"));
              } else {
                transaction.complete(job, "done");
              }
              switch (job.payload()) {
                case 0 -> connection.commit();
                case 1 -> {
                  try (Statement statement = connection.createStatement()) {
                    assertThatThrownBy(() -> statement.execute("select 1 / 0")).isNotNull();
                  }
                  // The driver turns this into a rollback, and says nothing.
                  connection.commit();
                }
                default -> connection.rollback();
              }
            })
        .drain();

    assertThat(ids).map(queue::state).containsExactly("completed", "waiting", "waiting", "waiting");
    assertThat(ids.subList(1, 4))
        .allSatisfy(id -> assertThat(dibs.getJob(id).error()).contains("did not commit"));
    assertThat(queue.job(ids.get(3)).path("checkpoints")).isEmpty();
  }

  @Test
  void aTransactionalHandlersResultThatCannotBeStoredFailsForGood() {
    String id = queue.fill(1).get(0);
    Handler.NoResult<Integer> handler =
        job -> {
          try {
            transaction.handle(job, same -> "x".repeat(2 << 20));
          } finally {
            connection.rollback();
          }
        };
    dibs.worker().consume(numbers, handler).drain();
    assertThat(queue.state(id)).isEqualTo("failed");
    assertThat(dibs.getJob(id).error()).contains("the result could not be stored");
  }

  @Test
  void suchJobsAreFetchedAheadAndNeverCompletedByTheWorker() throws IOException {
    queue.fill(300);
    try (var proxy = new StubServer((call, number) -> StubServer.forward(call))) {
      Handler.NoResult<Integer> handler =
          job -> {
            transaction.complete(job, null);
            connection.commit();
          };
      proxy.client().build().worker().consume(numbers, handler).drain();
      assertThat(proxy.requestsTo("claim")).anyMatch(claim -> claim.path("ahead").asInt() > 0);
      assertThat(proxy.calls)
          .map(StubServer.Call::function)
          .doesNotContain("complete", "complete-batch", "fail");
    }
    assertThat(queue.jobs("state", "completed")).hasSize(300);
  }

  @Test
  void aTransactionLeftOpenHoldsUpNoOtherJob() throws SQLException {
    List<String> ids = queue.fill(3);
    Handler.NoResult<Integer> forgetful =
        job -> {
          if (job.payload() == 0) {
            transaction.complete(job, null);
          }
        };
    try (Worker worker = dibs.worker().prefetch(0).consume(numbers, forgetful).start()) {
      eventually().until(() -> queue.jobs("state", "completed").size() == 2);
      assertThat(worker.state()).isEqualTo(Worker.State.RUNNING);
      connection.rollback();
      eventually().until(() -> queue.state(ids.get(0)).equals("waiting"));
    }
    assertThat(dibs.getJob(ids.get(0)).error()).contains("the transaction did not commit");
  }

  @Test
  void aConnectionWithNoTransactionIsRefused() throws SQLException {
    List<String> ids = queue.fill(2);
    connection.setAutoCommit(true);
    dibs.worker()
        .consume(
            numbers,
            job -> {
              if (job.payload() == 0) {
                transaction.complete(job, null);
              }
              transaction.checkpoint(job, "first", null);
            })
        .drain();
    assertThat(ids)
        .allSatisfy(id -> assertThat(dibs.getJob(id).error()).contains("an open transaction"));
  }

  @Test
  void theEffectsOfAFinishedStepCommitWithItAndOthersAreRefused() {
    String id = queue.enqueue("payload", 1);
    TestQueue later = TestQueue.create();
    dibs.worker()
        .consume(
            numbers,
            job -> {
              job.step("mail", () -> job.enqueue(new Enqueue(later.name())));
              transaction.complete(job, null);
              assertThatThrownBy(() -> job.enqueue(new Enqueue(later.name())))
                  .isInstanceOf(IllegalStateException.class);
              connection.commit();
            })
        .drain();
    assertThat(queue.state(id)).isEqualTo("completed");
    assertThat(later.jobs()).hasSize(1);
  }

  @Test
  void aPostCommitsOrRollsBackWithTheCallersTransaction() throws SQLException {
    String account = Shared.name("account");
    Ledger.Post buy =
        new Ledger.Post("BTC", Ledger.Side.BUY, new BigDecimal("3"))
            .account(account)
            .with("total", new BigDecimal("100"))
            .with("currency", "usd")
            .with("memo", "it's a note")
            .date(LocalDate.of(2025, 3, 1));
    transaction.post(buy);
    connection.rollback();
    InTransaction.Posted first = transaction.post(buy.key("trade-1"));
    assertThat(first.created()).isTrue();
    assertThat(transaction.post(buy)).isEqualTo(new InTransaction.Posted(first.id(), false));
    connection.commit();

    var balance = dibs.getBalance(new Ledger.GetBalance("BTC").account(account));
    assertThat(balance.amount() + " for " + balance.cost().toPlainString()).isEqualTo("3 for 100");
    assertThatThrownBy(() -> transaction.post(buy.backdate(true))).hasMessageContaining("backdate");
  }
}
