/**
 * Finds the header in a CSV file, and reads its cells.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.csv.sheet;
