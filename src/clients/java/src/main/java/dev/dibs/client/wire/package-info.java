/**
 * Internal, and free to change: JSON, calls, retries and tracing.
 *
 * <p>May use: client.
 */
package dev.dibs.client.wire;
