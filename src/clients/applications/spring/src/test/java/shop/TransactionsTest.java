package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.dibs.client.Dibs;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Jobs;
import dev.dibs.client.api.Ledger;
import io.micrometer.core.instrument.MeterRegistry;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What holds in a running application, whichever way it reaches its database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionsTest {
  private final Site site = new Site();
  private ApplicationContext shop;
  private Dibs dibs;
  private String name;

  abstract String store();

  @BeforeAll
  void start() {
    shop =
        site.start(
            "spring.profiles.active=" + store(),
            "spring.main.web-application-type=servlet",
            "dibs.worker.executor=only");
    dibs = shop.getBean(Dibs.class);
  }

  @BeforeEach
  void takeANewName() {
    name = UUID.randomUUID().toString();
  }

  @AfterAll
  void stop() {
    site.close();
  }

  @Test
  void theGuidesExampleCommitsAsOneAndUsesTheApplicationsMapper() throws Exception {
    String guide = Files.readString(Path.of(System.getProperty("guides"), "spring.md"));
    assertThat(Files.readString(Path.of("src/main/java/shop/SignUps.java")))
        .endsWith(guide.split("```(java\n)?")[3]);

    SignUps signUps = shop.getBean(SignUps.class);
    rolledBack(() -> signUps.signUp(name + " in vain"));
    signUps.signUp(name);

    site.until(() -> site.notes("welcomed " + name), notes -> !notes.isEmpty());
    assertThat(site.notes("signed up " + name)).hasSize(1);
    assertThat(site.jobs("welcomes"))
        .map(job -> site.dibs.getJob(job.id()).payload().path("user_name").asText())
        .contains(name)
        .doesNotContain(name + " in vain");
  }

  @Test
  void noPostOrBatchOutlivesARollback() {
    rolledBack(
        () -> {
          dibs.enqueueBatch(List.of(new Enqueue(name), new Enqueue(name)));
          dibs.postTransaction(buy("2"));
          dibs.postTransactionBatch(List.of(buy("1"), buy("1")));
          dibs.postTransfer(transfer());
        });
    assertThat(site.jobs(name)).isEmpty();
    assertThat(site.dibs.listTransactions(new Ledger.ListTransactions().account(name))).isEmpty();
  }

  @Test
  void aJoinedWriteRepliesAsOneOverHttpDoes() {
    Enqueue keyed = new Enqueue(name).key("once");
    var jobs = transaction().execute(open -> dibs.enqueueBatch(List.of(keyed, keyed)).jobs());
    assertThat(jobs.get(0).created()).isTrue();
    assertThat(jobs.get(1)).isEqualTo(site.dibs.enqueue(keyed));

    Ledger.Post post = buy("3").key(name);
    assertThat(transaction().execute(open -> dibs.postTransaction(post)).created()).isTrue();
    Ledger.Posted repeated = transaction().execute(open -> dibs.postTransaction(post));
    assertThat(repeated).isEqualTo(site.dibs.postTransaction(post));

    Ledger.Transfer transfer = transfer().key(name + " moved");
    assertThat(transaction().execute(open -> dibs.postTransfer(transfer)).created()).isTrue();
    Ledger.Transferred again = transaction().execute(open -> dibs.postTransfer(transfer));
    assertThat(again).isEqualTo(site.dibs.postTransfer(transfer));
  }

  @Test
  void aWriteThatCannotJoinThrowsAndAReadGoesThrough() {
    String id = dibs.enqueue(new Enqueue(name)).id();
    committed(
        () -> {
          assertThatThrownBy(() -> dibs.cancelJob(id))
              .hasMessageContaining("dibs.join-transactions=false");
          var batch = List.of(new Enqueue(name), new Enqueue(name).unique(true));
          assertThatThrownBy(() -> dibs.enqueueBatch(batch)).hasMessageContaining("unique");
          assertThat(dibs.getJob(id).state()).isEqualTo(Jobs.State.WAITING);
        });
    assertThat(site.jobs(name)).hasSize(1);
  }

  @Test
  void aRefusalThatIsCaughtDoesNotPassForACommit() {
    Runnable work =
        () -> {
          shop.getBean(Notes.class).save(name);
          assertThat(catchThrowable(() -> dibs.postTransfer(transfer())))
              .isInstanceOf(DibsException.class);
        };
    assertThatThrownBy(() -> committed(work)).isInstanceOf(UnexpectedRollbackException.class);
  }

  @Test
  void afterTheCommitAnEnqueueIsSentAtOnceUnlessANewTransactionIsOpen() {
    var callbacks =
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            rolledBack(() -> dibs.enqueue(new Enqueue(name)));
            dibs.enqueue(new Enqueue(name));
            assertThat(site.jobs(name)).hasSize(1);
          }

          @Override
          public void afterCompletion(int status) {
            dibs.enqueue(new Enqueue(name).unique(true));
          }
        };
    committed(() -> TransactionSynchronizationManager.registerSynchronization(callbacks));
    assertThat(site.jobs(name)).hasSize(2);
  }

  @Test
  void aTransactionalMethodThatAListenerCallsAfterTheCommitLosesNoJob() {
    var participating = new TransactionTemplate(shop.getBean(PlatformTransactionManager.class));
    var listener =
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            rolledBack(() -> dibs.enqueue(new Enqueue(name)));
            participating.executeWithoutResult(ended -> dibs.enqueue(new Enqueue(name)));
          }
        };
    committed(() -> TransactionSynchronizationManager.registerSynchronization(listener));
    assertThat(site.jobs(name)).hasSize(1);
    rolledBack(() -> dibs.enqueue(new Enqueue(name)));
    assertThat(site.jobs(name)).hasSize(1);
  }

  @Test
  void aCheckedExceptionRollsBackAndIsTimed() {
    String queue = site.name + "/checked";
    Jobs.StoredJob job = site.ended(dibs.enqueue(new Enqueue(queue).payload(name)).id());
    assertThat(job.state()).isEqualTo(Jobs.State.COMPLETED);
    assertThat(job.attempt()).isEqualTo(2);
    assertThat(site.notes(name)).hasSize(1);
    assertThat(site.jobs(name)).hasSize(1);
    var timers = shop.getBean(MeterRegistry.class).get("dibs.handler").tag("queue", queue);
    assertThat(timers.tag("exception", "IOException").timer().count()).isEqualTo(1);
  }

  @Test
  void aHandlerThatSwallowsItsInterruptRollsBack() {
    assertThat(onlyAttemptIn("deaf").state()).isEqualTo(Jobs.State.FAILED);
    assertThat(site.notes(name)).isEmpty();
  }

  @Test
  void aStepIsRefusedSinceItWouldOutliveARollback() {
    assertThat(onlyAttemptIn("steps").error()).contains("a transactional handler has no steps");
  }

  @Test
  void healthShowsTheWorker() throws Exception {
    String port = shop.getEnvironment().getProperty("local.server.port");
    try (var reply =
        URI.create("http://127.0.0.1:" + port + "/actuator/health/dibs").toURL().openStream()) {
      assertThat(new String(reply.readAllBytes())).contains("\"UP\"", "\"state\":\"running\"");
    }
  }

  private Jobs.StoredJob onlyAttemptIn(String queue) {
    Enqueue job = new Enqueue(site.name + "/" + queue).payload(name).maxAttempts(1);
    return site.ended(dibs.enqueue(job).id());
  }

  /** Its mean price has more places than a reply shows. */
  private Ledger.Post buy(String quantity) {
    return new Ledger.Post("ACME", Ledger.Side.BUY)
        .account(name)
        .quantity(new BigDecimal(quantity))
        .total(new BigDecimal("20"));
  }

  private Ledger.Transfer transfer() {
    return new Ledger.Transfer(
        new Ledger.TransferEnd("ACME").account(name),
        new Ledger.TransferEnd("ACME").account(name + " savings"),
        BigDecimal.ONE);
  }

  private TransactionTemplate transaction() {
    var template = new TransactionTemplate(shop.getBean(PlatformTransactionManager.class));
    template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    return template;
  }

  private void committed(Runnable work) {
    transaction().executeWithoutResult(open -> work.run());
  }

  private void rolledBack(Runnable work) {
    transaction()
        .executeWithoutResult(
            open -> {
              work.run();
              open.setRollbackOnly();
            });
  }
}
