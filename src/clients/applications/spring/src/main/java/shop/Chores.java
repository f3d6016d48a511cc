package shop;

import dev.dibs.client.Dibs;
import dev.dibs.client.Job;
import dev.dibs.client.api.Enqueue;
import dev.dibs.spring.DibsHandler;
import dev.dibs.spring.DibsSchedule;
import java.io.IOException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Transactional;

/** Handlers that write a note, and then meet some trouble. */
@Component
class Chores {
  private final Notes notes;
  private final Dibs dibs;
  private final String replica;

  Chores(Notes notes, Dibs dibs, @Value("${dibs.worker.executor}") String replica) {
    this.notes = notes;
    this.dibs = dibs;
    this.replica = replica;
  }

  /** Only a new replica ever gets to the end. */
  @DibsHandler(queue = "${spring.application.name}/slow", transactional = true)
  String slow(Job<String> job) throws InterruptedException {
    notes.save(job.payload());
    job.progress(replica);
    if (replica.startsWith("old")) {
      Thread.sleep(Long.MAX_VALUE);
    }
    return replica;
  }

  /** By Spring's own rules, a checked exception commits. */
  @DibsHandler(queue = "${spring.application.name}/checked")
  @Transactional
  void checked(Job<String> job) throws IOException {
    notes.save(job.payload());
    dibs.enqueue(new Enqueue(job.payload()));
    if (job.attempt() == 1) {
      throw new IOException("the first attempt fails");
    }
  }

  @DibsHandler(queue = "${spring.application.name}/deaf", transactional = true, timeout = "1s")
  void returnsWhenInterrupted(String text) {
    notes.save(text);
    try {
      Thread.sleep(Long.MAX_VALUE);
    } catch (InterruptedException swallowed) {
      // The work is half done, and nothing is thrown.
    }
  }

  @DibsHandler(queue = "${spring.application.name}/steps", transactional = true)
  void step(Job<String> job) throws Exception {
    job.step("save", () -> notes.save(job.payload()));
  }

  /** A schedule that the next release no longer has. */
  @Component
  @Profile("old")
  record Ticks(Notes notes) {
    @DibsSchedule(name = "ticks", every = "1s", transactional = true)
    void tick(Job<?> job) {
      notes.save(job.queue() + " " + job.scheduledFor().orElseThrow());
    }
  }
}
