/**
 * The commands that belong to no feature, and what all commands share.
 *
 * <p>May use: api, cli, client.
 */
package dev.dibs.cli.command;
