/**
 * The importer and exporter of trades.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.csv;
