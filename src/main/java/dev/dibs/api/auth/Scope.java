package dev.dibs.api.auth;

/** What an API key may do. */
public enum Scope {
  ENQUEUE,
  WORK,
  LEDGER,
  READ,
  MANAGE,
  ADMIN,
  /** What every key has, and none lists. */
  ANY
}
