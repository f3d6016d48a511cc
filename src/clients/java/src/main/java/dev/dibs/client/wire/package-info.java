/**
 * Internal, and free to change: JSON, HTTP, retries and tracing.
 *
 * <p>May use: client.
 */
package dev.dibs.client.wire;
