/**
 * Functions, queues and ticks as AWS Lambda invocations.
 *
 * <p>May use: api, push, trigger.
 */
package dev.dibs.trigger.lambda;
