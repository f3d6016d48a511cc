/**
 * Opens one connection: which host, TLS, the login, and why it failed.
 *
 * <p>May use: db.
 */
package dev.dibs.db.connect;
