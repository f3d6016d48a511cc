/**
 * Reads requests strictly into records, checks their values, and writes replies.
 *
 * <p>May use: api.
 */
package dev.dibs.api.json;
