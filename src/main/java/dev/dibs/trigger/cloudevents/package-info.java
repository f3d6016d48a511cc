/**
 * Functions and queues as CloudEvents receivers.
 *
 * <p>May use: api, trigger.
 */
package dev.dibs.trigger.cloudevents;
