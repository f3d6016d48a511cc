/**
 * Tables, progress, JSON and exit codes.
 *
 * <p>May use: api, client.
 */
package dev.dibs.cli.output;
