/**
 * The commands for jobs, queues, schedules and workflows.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.command.job;
