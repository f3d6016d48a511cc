/**
 * The one way to call SQL: writes, reads, and their retries.
 *
 * <p>May use: api.
 */
package dev.dibs.db;
