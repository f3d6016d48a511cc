/**
 * Balances, holdings and the journal.
 *
 * <p>May use: api, db, ledger.
 */
package dev.dibs.ledger.read;
