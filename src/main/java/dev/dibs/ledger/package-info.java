/**
 * The ledger's values: positions, sides, decimals and balances.
 *
 * <p>May use: api, db.
 */
package dev.dibs.ledger;
