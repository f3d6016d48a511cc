/**
 * Calls a server for the commands.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.call;
