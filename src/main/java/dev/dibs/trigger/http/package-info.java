/**
 * Functions, health and metrics over HTTP.
 *
 * <p>May use: api, trigger.
 */
package dev.dibs.trigger.http;
