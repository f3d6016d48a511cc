package dev.dibs.client.api;

/** Why a handler has been asked to stop. */
public enum StopReason {
  /** Someone cancelled the job. If the handler returns all the same, the job completes. */
  CANCELLED,
  /** The lease ran out, and the job may be running elsewhere. Nothing more is recorded. */
  CLAIM_LOST,
  /** The handler ran past its timeout. The attempt fails, whatever it returns. */
  TIMED_OUT,
  /** The worker's grace period is over. The job is given back, whatever the handler returns. */
  STOPPING
}
