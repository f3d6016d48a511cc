/**
 * Recounts the journal, and compares what is stored.
 *
 * <p>May use: api, db, ledger.
 */
package dev.dibs.ledger.verify;
