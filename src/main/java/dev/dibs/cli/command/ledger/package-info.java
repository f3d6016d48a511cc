/**
 * The commands for the ledger.
 *
 * <p>May use: api, cli, importer.
 */
package dev.dibs.cli.command.ledger;
