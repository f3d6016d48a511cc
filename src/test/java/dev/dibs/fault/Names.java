package dev.dibs.fault;

import java.util.List;

/** The queues, account and caps of one run. A prefix keeps runs on one cluster apart. */
public record Names(String prefix) {
  public static final int PAID_CONCURRENCY = 3;
  public static final int MAILER_MAX_HELD = 2;
  public static final List<String> STEPS = List.of("first", "left", "right", "last");
  public static final String PAID_TOKEN = "PAID";
  public static final String DONE_TOKEN = "DONE";
  public static final String UNDONE_TOKEN = "UNDONE";

  /** The unit price that marks the post of one step, or of its undo. */
  public static long mark(long workflowSerial, String step) {
    return workflowSerial * STEPS.size() + STEPS.indexOf(step);
  }

  public String account() {
    return prefix;
  }

  /** Most of the jobs, in batches. */
  String bulk() {
    return prefix + "-bulk";
  }

  /** Under a queue cap. Each job completes with a post and a follow-up. */
  public String paid() {
    return prefix + "-paid";
  }

  /** As {@link #paid}, but each job's first worker stalls until it has been replaced. */
  public String stalled() {
    return prefix + "-stalled";
  }

  /** The follow-ups. */
  public String mail() {
    return prefix + "-mail";
  }

  /** The executor, under {@code maxHeld}, that all workers of {@link #mail} share. */
  public String mailer() {
    return prefix + "-mailer";
  }

  /** Small jobs whose calls share statements. */
  public String crowd() {
    return prefix + "-crowd";
  }

  /** Nobody works on it, so it lacks the prefix that is drained. */
  public String keyless() {
    return "keyless-of-" + prefix;
  }

  public String checkpointed() {
    return prefix + "-checkpointed";
  }

  /** Jobs that workers fail for good. */
  public String doomed() {
    return prefix + "-doomed";
  }

  /** Jobs that their push target fails for good. */
  public String pushed() {
    return prefix + "-pushed";
  }

  /** Where `onFailed` enqueues. Nobody works on it, so it lacks the prefix that is drained. */
  public String hooks() {
    return "hooks-of-" + prefix;
  }

  /** The workflows with spawns and signals, and the queue of their jobs. */
  public String waiting() {
    return prefix + "-waiting";
  }

  public String steps() {
    return prefix + "-steps";
  }

  String undos() {
    return prefix + "-undos";
  }

  public List<String> plainQueues() {
    return List.of(bulk(), paid(), stalled(), mail(), crowd(), checkpointed());
  }
}
