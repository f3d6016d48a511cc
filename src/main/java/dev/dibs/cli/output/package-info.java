/**
 * Tables, progress, JSON and exit codes.
 *
 * <p>May use: api.
 */
package dev.dibs.cli.output;
