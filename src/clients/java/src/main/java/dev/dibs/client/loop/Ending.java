package dev.dibs.client.loop;

/** What became of a job that a worker held. */
public enum Ending {
  COMPLETED,
  FAILED,
  CANCELLED,
  RELEASED,
  LOST
}
