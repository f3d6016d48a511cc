/**
 * Decides which trades to post, in what order and under which keys.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.csv.plan;
