/**
 * The requests, replies and errors of every function. A reply may have fields that this library
 * does not know, which are ignored, and enum values that it does not know, which read as {@code
 * UNKNOWN}.
 *
 * <p>May use: nothing.
 */
package dev.dibs.client.api;
