/**
 * Calls a server for the commands, through the Java client.
 *
 * <p>May use: api, cli, client.
 */
package dev.dibs.cli.call;
