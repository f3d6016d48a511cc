package dev.dibs.api.auth;

/** What an API key may do. */
public enum Scope {
  ENQUEUE,
  WORK,
  LEDGER,
  READ,
  MANAGE,
  ADMIN
}
