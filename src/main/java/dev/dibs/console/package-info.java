/**
 * Serves the console's files.
 *
 * <p>May use: api, trigger.
 */
package dev.dibs.console;
