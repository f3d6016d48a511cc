/**
 * Runs a command for each job, for dibs work.
 *
 * <p>May use: api, cli.
 */
package dev.dibs.cli.process;
