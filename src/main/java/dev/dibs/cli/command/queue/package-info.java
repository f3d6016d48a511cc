/**
 * The commands for queues and schedules.
 *
 * <p>May use: api, cli, client.
 */
package dev.dibs.cli.command.queue;
