/**
 * The commands for jobs.
 *
 * <p>May use: api, cli, client.
 */
package dev.dibs.cli.command.job;
