/**
 * What the ways in share.
 *
 * <p>May use: api.
 */
package dev.dibs.trigger;
