package dev.dibs.client.loop;

/** What a worker does with its jobs. Many threads call it at once. */
public interface Runner {
  /** Does the job, and should end soon once {@link HeldJob#stopReason} is set. */
  Outcome run(HeldJob job);

  /** The server has been told. */
  default void ended(HeldJob job, Ending ending) {}
}
