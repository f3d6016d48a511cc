/**
 * Posts, transfers and corrections.
 *
 * <p>May use: api, db, ledger.
 */
package dev.dibs.ledger.post;
