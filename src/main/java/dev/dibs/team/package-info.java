/**
 * Keys that reach only the names with one prefix.
 *
 * <p>May use: api, db, ledger.
 */
package dev.dibs.team;
