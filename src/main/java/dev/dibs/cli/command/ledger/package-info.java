/**
 * The commands for the ledger.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.command.ledger;
