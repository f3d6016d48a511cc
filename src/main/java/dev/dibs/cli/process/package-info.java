/**
 * Runs a command for each job of the client's worker loop, for dibs work.
 *
 * <p>May use: api, cli, client.
 */
package dev.dibs.cli.process;
