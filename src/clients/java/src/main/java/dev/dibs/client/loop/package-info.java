/**
 * Internal, and free to change: the worker's loop, which claims, renews and reports jobs.
 *
 * <p>May use: client.
 */
package dev.dibs.client.loop;
