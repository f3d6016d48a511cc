package dev.dibs.fault;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.fault.Worker.Held;
import dev.dibs.fault.check.History;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the workers of each queue do. More of them race for each cap than it admits. */
final class Workers {
  private static final int BATCH = 500;
  private static final Duration BATCH_LEASE = Duration.ofSeconds(5);

  private final Names names;
  private final History history;
  private final Worker worker;
  private final Producer producer;

  Workers(Names names, History history, Worker worker, Producer producer) {
    this.names = names;
    this.history = history;
    this.worker = worker;
    this.producer = producer;
  }

  /**
   * Each is one thread's turn, which leaves nothing held, and is taken again until the run ends.
   */
  List<Consumer<Random>> turns() {
    List<Consumer<Random>> turns = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      String executor = names.prefix() + "-batcher-" + i;
      turns.add(random -> drainBulk(executor));
    }
    for (int i = 0; i < 5; i++) {
      turns.add(
          turn(names.paid(), names.prefix() + "-payer-" + i, obj(), this::completeWithEffects));
    }
    for (int i = 0; i < 4; i++) {
      turns.add(
          turn(names.mail(), names.mailer(), obj("maxHeld", Names.MAILER_MAX_HELD), this::mail));
    }
    for (int i = 0; i < 3; i++) {
      turns.add(turn(names.steps(), names.prefix() + "-stepper-" + i, obj(), this::step));
    }
    for (int i = 0; i < 2; i++) {
      turns.add(turn(names.undos(), names.prefix() + "-undoer-" + i, obj(), this::undo));
    }
    return turns;
  }

  /** A worker stalls past its lease, and comes back while its successor holds the job. */
  void stallAndReturn() {
    producer.enqueue(names.stalled());
    Held stale = claimStalled("-sleeper", Duration.ofMillis(100));
    Held fresh = claimStalled("-successor", Worker.LEASE);
    // A stale receipt that gets through is for the checker to report. The job is gone either way.
    boolean staleGotThrough = completeWithEffects(stale);
    while (!completeWithEffects(fresh) && !staleGotThrough) {
      fresh = claimStalled("-successor", Worker.LEASE);
    }
  }

  private Held claimStalled(String role, Duration lease) {
    List<Held> held = new ArrayList<>();
    Supplier<ObjectNode> request =
        () -> worker.claimRequest(names.stalled(), names.prefix() + role, 1, lease);
    if (!Time.await(Duration.ofMinutes(2), () -> held.addAll(worker.claim(request.get())))) {
      throw new AssertionError("a job whose lease ended was never delivered again");
    }
    return held.get(0);
  }

  private void drainBulk(String executor) {
    List<Held> batch =
        worker.claim(worker.claimRequest(names.bulk(), executor, BATCH, BATCH_LEASE));
    while (!batch.isEmpty()) {
      ObjectNode next = worker.claimRequest(names.bulk(), executor, BATCH, BATCH_LEASE);
      batch = worker.completeAndClaim(batch, next);
    }
  }

  private Consumer<Random> turn(
      String queue, String executor, ObjectNode cap, Consumer<Held> work) {
    return random -> {
      ObjectNode request =
          worker.claimRequest(queue, executor, 1 + random.nextInt(2), Worker.LEASE);
      for (Held held : worker.claim(request.setAll(cap))) {
        Time.pass(random.nextInt(8));
        int mishap = random.nextInt(300);
        if (mishap == 0) {
          worker.abandon(held);
        } else if (mishap < 10) {
          worker.release(held);
        } else if (mishap < 25) {
          worker.fail(held, true, random.nextBoolean());
        } else {
          work.accept(held);
        }
      }
    };
  }

  private boolean completeWithEffects(Held held) {
    ObjectNode effects = Worker.post(names.account(), Names.PAID_TOKEN, held.payload());
    effects.set("enqueue", arr(obj("queue", names.mail(), "payload", held.payload())));
    History.Job followUp = new History.Job(names.mail(), held.payload());
    Optional<JsonNode> reply = worker.complete(held, effects);
    reply.ifPresent(
        it -> it.path("enqueued").forEach(id -> history.acknowledge(id.asLong(), followUp)));
    return reply.isPresent();
  }

  private void mail(Held held) {
    worker.complete(held, obj());
  }

  private void step(Held held) {
    JsonNode workflow = held.workflow();
    if (workflow.get("step").equals(workflow.get("input").get("failAt"))) {
      worker.fail(held, false, held.serial() % 2 == 0);
    } else {
      completeWithMark(held, Names.DONE_TOKEN);
    }
  }

  private void undo(Held held) {
    completeWithMark(held, Names.UNDONE_TOKEN);
  }

  private void completeWithMark(Held held, String token) {
    JsonNode workflow = held.workflow();
    long mark =
        Names.mark(workflow.get("input").get("serial").asLong(), workflow.get("step").asText());
    worker.complete(held, Worker.post(names.account(), token, mark));
  }
}
