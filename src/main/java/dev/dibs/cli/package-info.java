/**
 * The command line: builds the commands, and reports how one ended.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli;
