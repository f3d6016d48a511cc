/**
 * Runs every feature's duty, on a call or on a timer.
 *
 * <p>May use: api.
 */
package dev.dibs.tick;
