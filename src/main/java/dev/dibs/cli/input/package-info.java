/**
 * Reads the files that commands are given.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.input;
