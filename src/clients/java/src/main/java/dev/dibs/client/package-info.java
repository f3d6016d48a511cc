/**
 * The Java client of Dibs. Start at {@link dev.dibs.client.Dibs}.
 *
 * <p>May use: client.
 */
package dev.dibs.client;
