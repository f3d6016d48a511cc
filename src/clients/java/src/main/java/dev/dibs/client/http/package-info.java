/**
 * Internal, and free to change: as much of HTTP/1.1 as a POST to Dibs needs.
 *
 * <p>The JDK's HttpClient does not serve. It refuses a host with an underscore, which Docker
 * Compose gives its services. It reuses a connection that has been idle for up to 20 minutes, which
 * only a setting of the whole JVM can change. And it stops for good if its one selector thread
 * meets a full heap.
 *
 * <p>May use: client.
 */
package dev.dibs.client.http;
