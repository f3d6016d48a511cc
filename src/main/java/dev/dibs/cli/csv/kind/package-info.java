/**
 * Tells what a row is: its token and its money, and what it does to a holding.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.csv.kind;
