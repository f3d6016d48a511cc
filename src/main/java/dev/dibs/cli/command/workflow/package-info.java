/**
 * The commands for workflows.
 *
 * <p>May use: api, cli, client.
 */
package dev.dibs.cli.command.workflow;
